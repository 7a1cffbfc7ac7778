#include "recognize/cjk_rescoring.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "core/scripts.h"
#include "core/statistics.h"

namespace ocrfast::recognize {
namespace {

using lexicon::CharCandidate;
using model::CharacterModel;

/// Returns the language, of those that `hint` permits, in which `text` is most probable.
int select_cjk_language(const CharacterModel& model, const decode::LanguageHint& hint,
                        TextView text) {
  constexpr Script kScripts[] = {Script::kHan, Script::kHan, Script::kKana, Script::kHangul};
  constexpr float kExcludedLanguageCost = 30;
  float costs[CharacterModel::kLanguageCount];
  for (int language = 0; language < CharacterModel::kLanguageCount; ++language) {
    const bool is_permitted = hint.languages & decode::get_script_languages(kScripts[language]);
    costs[language] = is_permitted ? 0 : kExcludedLanguageCost;
  }
  for (char32_t character : text) {
    if (!is_cjk_letter(character)) continue;
    const size_t index = model.find_index(character);
    for (int language = 0; language < CharacterModel::kLanguageCount; ++language) {
      costs[language] += model.get_cost(language, index);
    }
  }
  return static_cast<int>(std::ranges::min_element(costs) - costs);
}

/// Returns the association of a character with the candidates of the bin before or after it.
float average_association(const CharacterModel& model, size_t index,
                          std::span<const CharCandidate> neighbor, bool is_before, float max_cost) {
  float sum = 0, weight_sum = 0;
  for (const CharCandidate& other : neighbor) {
    if (other.cost > max_cost) break;
    const size_t other_index = model.find_index(other.character);
    const float association = is_before ? model.get_association(other_index, index)
                                        : model.get_association(index, other_index);
    sum += std::exp(association - other.cost), weight_sum += std::exp(-other.cost);
  }
  return weight_sum > 0 ? std::log(sum / weight_sum) : 0;
}

/// Returns whether a lexicon word of several characters covers `text[position]`.
bool is_in_lexicon_word(const lexicon::Lexicon& lexicon, TextView text, size_t position,
                        size_t max_length) {
  for (size_t begin = position - std::min(position, max_length - 1); begin <= position; ++begin) {
    const size_t max_end = std::min(begin + max_length, text.size());
    for (size_t end = std::max(position + 1, begin + 2); end <= max_end; ++end) {
      if (lexicon.find(text.substr(begin, end - begin))) return true;
    }
  }
  return false;
}

/// An encoder may have one class for a punctuation mark and its full-width form. The latter
/// occupies a whole em square next to Chinese or Japanese. Updates `text`, whose characters are in
/// the bins `text_bins`.
void widen_punctuation(const decode::ConfusionNetwork& network, std::span<const size_t> text_bins,
                       Text& text) {
  constexpr TextView kMarks = U",;:!?()";
  constexpr char32_t kFullWidthOffset = 0xFEE0;
  // In pitches, between the centers of the characters on both sides; less beside a narrow one.
  constexpr float kMinNeighborDistance = 1.72f, kNarrowNeighborReduction = 0.25f;
  const auto get_frame = [&](size_t position) { return network.bins[text_bins[position]].frame; };
  std::vector<float> pitches;
  for (size_t i = 1; i < text.size(); ++i) {
    if (is_cjk_letter(text[i - 1]) && is_cjk_letter(text[i])) {
      pitches.push_back(get_frame(i) - get_frame(i - 1));
    }
  }
  if (pitches.empty()) return;
  const float pitch = compute_quantile(pitches, 0.5f);
  bool is_open = false, is_opening_wide = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (kMarks.find(text[i]) == TextView::npos) continue;
    const size_t before = i > 0 ? text.find_last_not_of(U' ', i - 1) : Text::npos;
    const size_t after = text.find_first_not_of(U' ', i + 1);
    const int wide_count = (before != Text::npos && is_unspaced(text[before])) +
                           (after != Text::npos && is_unspaced(text[after]));
    const float min_distance = kMinNeighborDistance - kNarrowNeighborReduction * (2 - wide_count);
    bool is_wide = wide_count > 0 && (before == Text::npos || after == Text::npos ||
                                      get_frame(after) - get_frame(before) > min_distance * pitch);
    if (text[i] == U'(') is_open = true, is_opening_wide = is_wide;
    if (text[i] == U')' && std::exchange(is_open, false)) is_wide = is_opening_wide;
    if (is_wide) text[i] += kFullWidthOffset;
  }
}

}  // namespace

void rescore_cjk_characters(const CharacterModel& character_model,
                            const decode::DecodeOptions& options, const CjkRescoringParams& params,
                            decode::ConfusionNetwork& network) {
  const lexicon::Lexicon* lexicon = options.is_language_lexicon ? nullptr : options.lexicon.get();
  Text text;
  std::vector<size_t> text_bins;
  for (size_t i = 0; i < network.size(); ++i) {
    if (network.bins[i].observed == lexicon::kEpsilon) continue;
    text += network.bins[i].observed;
    text_bins.push_back(i);
  }
  if (std::ranges::none_of(text, is_cjk_letter)) return;
  widen_punctuation(network, text_bins, text);
  const int language = select_cjk_language(character_model, options.language_hint, text);
  const auto compute_prior_cost = [&](size_t position, char32_t character) {
    const size_t index = character_model.find_index(character);
    float cost = params.frequency_weight * character_model.get_cost(language, index);
    for (size_t other : {position - 1, position + 1}) {
      if (other >= text.size()) continue;
      cost -= params.association_weight *
              average_association(character_model, index, network.candidates[text_bins[other]],
                                  other < position, params.max_neighbor_cost);
    }
    text[position] = character;
    if (lexicon && is_in_lexicon_word(*lexicon, text, position, params.max_lexicon_word_length)) {
      cost -= params.lexicon_gain;
    }
    return cost;
  };

  lexicon::BinCandidates result;
  std::vector<CharCandidate> candidates;
  for (size_t i = 0, position = 0; i < network.size(); ++i) {
    candidates.assign(network.candidates[i].begin(), network.candidates[i].end());
    char32_t& observed = network.bins[i].observed;
    if (observed != lexicon::kEpsilon && observed != text[position]) {
      observed = candidates[0].character = text[position];
      std::erase_if(candidates, [&](const CharCandidate& other) {
        return other.character == observed && other.cost > 0;
      });
    }
    if (observed > U' ' && candidates.size() > 1 &&
        std::ranges::any_of(candidates, is_cjk_letter, &CharCandidate::character)) {
      // The odds that the bin has a character at all stay as they are.
      float min_cost = lexicon::kInfiniteCost;
      for (CharCandidate& candidate : candidates) {
        if (candidate.character <= U' ') continue;
        candidate.cost += compute_prior_cost(position, candidate.character);
        min_cost = std::min(min_cost, candidate.cost);
      }
      for (CharCandidate& candidate : candidates) {
        if (candidate.character > U' ') candidate.cost -= min_cost;
      }
      std::ranges::stable_sort(candidates, {}, &CharCandidate::cost);
      text[position] = candidates[0].character;
      // Only a lexicon's change counts as a correction.
      if (!lexicon) observed = text[position];
    }
    position += observed != lexicon::kEpsilon;
    result.add_bin(candidates);
  }
  network.candidates = std::move(result);
}

}  // namespace ocrfast::recognize
