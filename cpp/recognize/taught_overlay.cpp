#include "recognize/taught_overlay.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

namespace ocrfast::recognize {
namespace {

struct TaughtCharacter {
  decode::ConfusionBin bin;  ///< Its frame is one of the second stage.
  float cosine;
};

std::vector<TaughtCharacter> list_taught_characters(const model::Model& model,
                                                    const LineHypothesis& first_stage,
                                                    const NormalizedLine& second_line) {
  const model::ExemplarMatches& matches = first_stage.activations.matches;
  std::vector<TaughtCharacter> taught;
  for (const Word& word : first_stage.words) {
    for (size_t i = 0; i < word.text.size(); ++i) {
      const float frame = word.characters[i].frame;
      const auto frame_index = static_cast<int>(frame + 0.5f);
      const auto attribution =
          model.memory.attribute_sample(matches, model.alphabet, frame_index, word.text[i]);
      if (!attribution || !attribution->sample_id) continue;
      taught.push_back({{convert_frame(frame, first_stage.line, second_line), word.text[i],
                         attribution->max_logit, *attribution->sample_id},
                        matches.max_cosines[frame_index]});
    }
  }
  return taught;
}

}  // namespace

void overlay_taught_characters(const model::Model& model, const LineHypothesis& first_stage,
                               const LineHypothesis& second_stage,
                               const TaughtOverlayParams& params,
                               decode::ConfusionNetwork& network) {
  const auto taught = list_taught_characters(model, first_stage, second_stage.line);
  if (taught.empty()) return;
  decode::ConfusionNetwork result;
  std::vector<lexicon::CharCandidate> candidates;
  // Appends `bin` with `candidates` and, if it is likely enough, with `character`.
  const auto add_merged_bin = [&](decode::ConfusionBin bin, const TaughtCharacter& character) {
    const char32_t symbol = character.bin.observed;
    const float cost = params.nats_per_cosine * (params.neutral_cosine - character.cosine) +
                       bin.max_logit - params.neutral_logit;
    const auto existing = std::ranges::find(candidates, symbol, &lexicon::CharCandidate::character);
    if (existing != candidates.end()) {
      existing->cost = std::min(existing->cost, cost);
    } else if (cost < params.max_cost) {
      candidates.push_back({symbol, cost});
    }
    std::ranges::stable_sort(candidates, {}, &lexicon::CharCandidate::cost);
    const float min_cost = candidates[0].cost;
    for (lexicon::CharCandidate& candidate : candidates) candidate.cost -= min_cost;
    if (candidates[0].character == symbol) {
      bin = {bin.frame, symbol, std::max(bin.max_logit, character.bin.max_logit),
             character.bin.sample_id};
    }
    result.add_bin(bin, candidates);
  };
  auto next = taught.begin();
  // The second stage skips a glyph that is unlike any of its characters.
  const auto insert_skipped_characters = [&](float end_frame) {
    for (; next != taught.end() && next->bin.frame < end_frame; ++next) {
      candidates.assign(1, {lexicon::kEpsilon, 0});
      add_merged_bin({next->bin.frame, lexicon::kEpsilon, params.neutral_logit}, *next);
    }
  };
  for (size_t i = 0; i < network.size(); ++i) {
    const decode::ConfusionBin& bin = network.bins[i];
    insert_skipped_characters(bin.frame - params.max_frame_distance);
    candidates.assign(network.candidates[i].begin(), network.candidates[i].end());
    const auto get_distance = [&](float frame) { return std::abs(frame - next->bin.frame); };
    bool is_nearest = next != taught.end() && bin.observed > U' ' &&
                      get_distance(bin.frame) <= params.max_frame_distance;
    for (size_t k = i + 1; is_nearest && k < network.size(); ++k) {
      if (get_distance(network.bins[k].frame) >= get_distance(bin.frame)) break;
      is_nearest = network.bins[k].observed <= U' ';
    }
    if (is_nearest) {
      add_merged_bin(bin, *next++);
    } else {
      result.add_bin(bin, candidates);
    }
  }
  insert_skipped_characters(lexicon::kInfiniteCost);
  network = std::move(result);
}

}  // namespace ocrfast::recognize
