#include "recognize/word_decoding.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/glyph_extents.h"
#include "core/unicode.h"
#include "decode/constraint_confidence.h"
#include "decode/constraints.h"
#include "decode/script_selection.h"
#include "decode/word_decoder.h"
#include "recognize/char_boxes.h"
#include "recognize/path_metrics.h"
#include "recognize/postprocessing.h"

namespace ocrfast::recognize {

/// What a segment keeps until its line is known. It refers to no model or recognizer.
struct DeferredDecodeState {
  decode::ConfusionNetwork network;
  image::LineImage line_image;
  LineMetrics metrics;
  NormalizedLine normalized;
  Box image_bounds;
  nn::LogitRange logit_range;
  decode::Calibration calibration;
  CharBoxParams char_boxes;
  float margin_frames;
  std::shared_ptr<const Homoglyphs> homoglyphs;
  std::optional<NumberSplittingParams> number_splitting;
};

namespace {

/// Builds `workspace.network` from `workspace.best`, and attributes its bins to taught samples.
void build_confusion_network(const model::Model& model, const RecognizerParams& params,
                             LineWorkspace& workspace) {
  const LineHypothesis& best = workspace.best;
  workspace.network.clear();
  workspace.network.add_lattice(best.lattice, model.alphabet, params.max_gap_frames_in_word);
  if (model.memory.empty()) return;
  for (decode::ConfusionBin& bin : workspace.network.bins) {
    const auto attribution = model.memory.attribute_sample(
        best.activations.matches, model.alphabet, static_cast<int>(bin.frame + 0.5f), bin.observed);
    if (!attribution) continue;
    bin.max_logit = attribution->max_logit;
    if (attribution->sample_id) bin.sample_id = *attribution->sample_id;
  }
}

/// Applies the priors that depend on the scripts and languages of the segment.
void apply_language_priors(const model::Model& model, const RecognizerParams& params,
                           const decode::DecodeOptions& options,
                           decode::ConfusionNetwork& network) {
  const bool has_hint = options.language_hint.languages != decode::kAllLanguages;
  if (model.homoglyphs->empty() && !has_hint) return;
  const lexicon::Lexicon* user_lexicon =
      options.is_language_lexicon ? nullptr : options.lexicon.get();
  decode::select_scripts(
      {*model.homoglyphs, options.language_hint, user_lexicon, params.script_selection}, network);
  if (model.character_model) {
    rescore_cjk_characters(*model.character_model, options, params.cjk_rescoring, network);
  }
  if (options.is_constrained()) {
    decode::add_homoglyph_candidates(*model.homoglyphs, network.candidates);
  }
}

/// The bins of a line's segments, each followed by a space.
struct LineNetwork {
  decode::ConfusionNetwork network;
  std::vector<size_t> segment_offsets;  ///< Per segment, and one past the last.
  std::vector<size_t> spurious_bins;    ///< See `is_spurious_character`.
};

/// A character and its bin have the same frame, except for the effect of the lattice margin.
constexpr float kFrameTolerance = 0.5f;
/// In text heights.
constexpr float kMaxBaselineOffset = 0.35f;
/// In nats.
constexpr float kSpuriousDeletionCost = 2;

/// Whether a letter or digit is off the baseline, as the background at a line's end may be.
bool is_spurious_character(const RecognizedSegment& segment, char32_t character, const Box& box) {
  const Box& region = segment.region.box;
  const float x_offset = static_cast<float>(box.left + box.right - region.left - region.right) / 2;
  const float baseline = segment.baseline + segment.region.slope * x_offset;
  return has_glyph_property(character, &ScriptGlyphs::on_baseline) &&
         std::abs(box.bottom - baseline) > kMaxBaselineOffset * segment.text_height();
}

LineNetwork concatenate_segments(std::span<RecognizedSegment* const> segments) {
  LineNetwork line;
  for (const RecognizedSegment* segment : segments) {
    line.segment_offsets.push_back(line.network.size());
    if (!segment->deferred_state) {
      for (const Word& word : segment->words) {
        for (char32_t character : word.text) {
          const lexicon::CharCandidate candidate{character, 0};
          line.network.add_bin({0, character, 0}, {&candidate, 1});
        }
      }
    } else if (!segment->words.empty()) {
      const DeferredDecodeState& state = *segment->deferred_state;
      const float first_frame =
          segment->words.front().characters.front().frame - state.margin_frames;
      const float last_frame = segment->words.back().characters.back().frame + state.margin_frames;
      for (size_t i = 0; i < state.network.size(); ++i) {
        const decode::ConfusionBin& bin = state.network.bins[i];
        if (bin.frame < first_frame || bin.frame > last_frame) continue;
        const auto is_spurious = [&](const Character& character) {
          return std::abs(bin.frame - character.frame) < kFrameTolerance &&
                 is_spurious_character(*segment, bin.observed, character.box);
        };
        if (is_spurious(segment->words.front().characters.front()) ||
            is_spurious(segment->words.back().characters.back()))
          line.spurious_bins.push_back(line.network.size());
        line.network.add_bin(bin, state.network.candidates[i]);
      }
    }
    // Chinese and Japanese may continue in the next segment without a space.
    const lexicon::CharCandidate separators[] = {{U' ', 0}, {lexicon::kEpsilon, 0}};
    const bool is_optional =
        !segment->words.empty() && is_unspaced(segment->words.back().text.back());
    line.network.add_bin({0, U' ', 0}, std::span(separators).first(1 + is_optional));
  }
  line.segment_offsets.push_back(line.network.size());
  return line;
}

/// Returns the ascending indices of the bins that `lowercase_small_capitals` converted: the bin
/// has an uppercase letter, and the segment's word has its lowercase form.
std::vector<size_t> find_small_capital_bins(std::span<RecognizedSegment* const> segments,
                                            const LineNetwork& line) {
  const std::vector<decode::ConfusionBin>& bins = line.network.bins;
  std::vector<size_t> indices;
  for (size_t segment_index = 0; segment_index < segments.size(); ++segment_index) {
    size_t bin_index = line.segment_offsets[segment_index];
    const size_t end = line.segment_offsets[segment_index + 1] - 1;
    for (const Word& word : segments[segment_index]->words) {
      for (size_t i = 0; i < word.text.size(); ++i) {
        while (bin_index < end &&
               (bins[bin_index].observed == lexicon::kEpsilon ||
                bins[bin_index].frame < word.characters[i].frame - kFrameTolerance)) {
          ++bin_index;
        }
        const char32_t observed = bins[bin_index].observed;
        if (observed != word.text[i] && to_lower(observed) == word.text[i])
          indices.push_back(bin_index);
      }
    }
  }
  return indices;
}

/// Returns `network` with the candidates of the given bins in lowercase, where that is allowed.
decode::ConfusionNetwork lowercase_bins(const decode::DecodeOptions& options,
                                        const decode::ConfusionNetwork& network,
                                        std::span<const size_t> bin_indices) {
  decode::ConfusionNetwork result;
  std::vector<lexicon::CharCandidate> candidates;
  for (size_t i = 0; i < network.size(); ++i) {
    const bool is_selected = std::ranges::binary_search(bin_indices, i);
    const auto convert_case = [&](char32_t character) {
      const char32_t lowercase = to_lower(character);
      return is_selected && decode::is_symbol_allowed(options, lowercase) ? lowercase : character;
    };
    candidates.clear();
    for (lexicon::CharCandidate candidate : network.candidates[i]) {
      candidate.character = convert_case(candidate.character);
      if (std::ranges::find(candidates, candidate.character, &lexicon::CharCandidate::character) ==
          candidates.end()) {
        candidates.push_back(candidate);
      }
    }
    decode::ConfusionBin bin = network.bins[i];
    bin.observed = convert_case(bin.observed);
    result.add_bin(bin, candidates);
  }
  return result;
}

/// Returns `network` with a cheap deletion in each of the given bins.
decode::ConfusionNetwork add_deletions(const decode::ConfusionNetwork& network,
                                       std::span<const size_t> bin_indices) {
  decode::ConfusionNetwork result;
  std::vector<lexicon::CharCandidate> candidates;
  for (size_t i = 0; i < network.size(); ++i) {
    candidates.assign(network.candidates[i].begin(), network.candidates[i].end());
    if (std::ranges::binary_search(bin_indices, i)) {
      auto deletion =
          std::ranges::find(candidates, lexicon::kEpsilon, &lexicon::CharCandidate::character);
      if (deletion == candidates.end())
        deletion = candidates.insert(deletion, {lexicon::kEpsilon, kSpuriousDeletionCost});
      deletion->cost = std::min(deletion->cost, kSpuriousDeletionCost);
      std::ranges::stable_sort(candidates, {}, &lexicon::CharCandidate::cost);
    }
    result.add_bin(network.bins[i], candidates);
  }
  return result;
}

/// Replaces `line.network` with its constrained form, and returns the confidence factor of each
/// bin, or nothing if the line is rejected. It tries small capitals in lowercase, as they are
/// without constraints, then the line as it is printed, and then without spurious characters.
std::optional<std::vector<float>> constrain_line_network(
    const decode::DecodeOptions& options, std::span<RecognizedSegment* const> segments,
    LineNetwork& line) {
  std::optional<std::vector<float>> factors;
  const auto try_network = [&](decode::ConfusionNetwork network) {
    const lexicon::BinCandidates original = network.candidates;
    if (!decode::apply_constraints(options, network.candidates)) return;
    factors = decode::compute_constraint_factors(original, network.candidates);
    line.network = std::move(network);
  };
  if (const auto bin_indices = find_small_capital_bins(segments, line); !bin_indices.empty())
    try_network(lowercase_bins(options, line.network, bin_indices));
  if (!factors) try_network(line.network);
  if (!factors && !line.spurious_bins.empty())
    try_network(add_deletions(line.network, line.spurious_bins));
  return factors;
}

/// Decodes the bins from `begin` to `end` of `network`, which belong to `segment`.
std::vector<Word> decode_deferred_words(decode::DecodeOptions& options,
                                        const RecognizedSegment& segment,
                                        const decode::ConfusionNetwork& network, size_t begin,
                                        size_t end) {
  if (!segment.deferred_state) {
    // A character that was found by its shape is kept, replaced by an equivalent, or deleted.
    std::vector<Word> words = segment.words;
    for (Word& word : words) {
      for (char32_t& character : word.text) character = network.candidates[begin++][0].character;
    }
    std::erase_if(words,
                  [](const Word& word) { return word.text.find(lexicon::kEpsilon) != Text::npos; });
    return words;
  }
  const DeferredDecodeState& state = *segment.deferred_state;
  options.calibration = state.calibration;
  std::vector<Word> words = decode::decode_words(options, state.logit_range, network, begin, end);
  if (state.number_splitting && !options.automaton) split_numbers(*state.number_splitting, words);
  fit_char_boxes({state.line_image, state.metrics, state.normalized}, state.image_bounds,
                 state.char_boxes, words);
  map_words_to_image(state.line_image, state.image_bounds, words);
  return words;
}

}  // namespace

void decode_segment(const model::Model& first_stage, const model::SecondStage* second_stage,
                    const RecognizerParams& params,
                    const decode::DecodeOptions& first_stage_options, const Box& image_bounds,
                    LineWorkspace& workspace, RecognizedSegment& segment) {
  const model::Model& model = second_stage ? second_stage->model : first_stage;
  std::optional<decode::DecodeOptions> second_stage_options;
  if (second_stage) {
    second_stage_options.emplace(first_stage_options).calibration =
        second_stage->calibrations[first_stage_options.is_language_lexicon];
  }
  const decode::DecodeOptions& options = second_stage ? *second_stage_options : first_stage_options;
  build_confusion_network(model, params, workspace);
  if (second_stage) merge_stages(first_stage, params.cascade, workspace);
  apply_language_priors(model, params, options, workspace.network);
  LineHypothesis& best = workspace.best;
  const decode::ConfusionNetwork& network = workspace.network;
  if (options.is_constrained()) {
    segment.words = std::move(best.words);
    segment.deferred_state = std::make_shared<DeferredDecodeState>(DeferredDecodeState{
        network, workspace.line_image, best.metrics, best.line, image_bounds,
        model.params.logit_range, options.calibration, params.char_boxes,
        params.constraint_margin_frames, model.homoglyphs, params.number_splitting});
  } else {
    segment.words =
        decode::decode_words(options, model.params.logit_range, network, 0, network.size());
    if (params.number_splitting) split_numbers(*params.number_splitting, segment.words);
  }
  fit_char_boxes({workspace.line_image, best.metrics, best.line}, image_bounds, params.char_boxes,
                 segment.words);
  lowercase_small_capitals(params.small_capitals, segment.words);
  map_words_to_image(workspace.line_image, image_bounds, segment.words);
}

std::vector<std::vector<Word>> decode_constrained_line(
    const decode::DecodeOptions& options, std::span<RecognizedSegment* const> segments) {
  if (!options.is_constrained()) return {};
  LineNetwork line = concatenate_segments(segments);
  const std::optional<std::vector<float>> factors = constrain_line_network(options, segments, line);
  const auto first_deferred = std::ranges::find_if(
      segments, [](const RecognizedSegment* segment) { return bool(segment->deferred_state); });
  if (first_deferred != segments.end()) {
    decode::remove_homoglyph_candidates(*(*first_deferred)->deferred_state->homoglyphs,
                                        line.network.candidates);
  }
  decode::DecodeOptions segment_options = options;
  if (!factors) segment_options.automaton = nullptr, segment_options.allowed_characters.clear();
  std::vector<std::vector<Word>> rejected_words;
  for (size_t i = 0; i < segments.size(); ++i) {
    const size_t begin = line.segment_offsets[i], end = line.segment_offsets[i + 1] - 1;
    std::vector<Word>& words = segments[i]->words;
    words = decode_deferred_words(segment_options, *segments[i], line.network, begin, end);
    if (factors) {
      decode::scale_confidences(std::span(line.network.bins).subspan(begin, end - begin),
                                std::span(*factors).subspan(begin, end - begin), words);
    } else {
      rejected_words.push_back(std::exchange(words, {}));
    }
  }
  return rejected_words;
}

void translate_deferred_state(RecognizedSegment& segment, int x_offset, int y_offset,
                              const Box& image_bounds) {
  if (!segment.deferred_state) return;
  auto state = std::make_shared<DeferredDecodeState>(*segment.deferred_state);
  Box& box = state->line_image.region.box;
  box = translate_box(box, x_offset, y_offset);
  if (std::optional<LinePath>& path = state->line_image.path)
    path->center = {path->center.x + static_cast<float>(x_offset),
                    path->center.y + static_cast<float>(y_offset)};
  state->image_bounds = image_bounds;
  segment.deferred_state = std::move(state);
}

}  // namespace ocrfast::recognize
