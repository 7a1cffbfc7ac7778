#include "recognize/stage_merging.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "core/scripts.h"

namespace ocrfast::recognize {

void merge_first_stage_words(const model::Model& model, const StageMergingParams& params,
                             LineWorkspace& workspace) {
  const LineHypothesis &first = workspace.first_stage, &second = workspace.best;
  const decode::ConfusionNetwork& network = workspace.network;
  if (second.is_vertical) return;
  decode::ConfusionNetwork first_network, result;
  first_network.add_lattice(first.lattice, model.alphabet);
  const auto is_foreign = [&](const lexicon::CharCandidate& candidate) {
    return candidate.cost <= params.max_foreign_cost && candidate.character >= 0x80 &&
           (is_letter(candidate.character) || is_cjk(candidate.character));
  };

  size_t next_first = 0;
  for (size_t begin = 0, end; begin < network.size(); begin = end + 1) {
    bool is_native = true;
    for (end = begin; end < network.size() && network.bins[end].observed != U' '; ++end) {
      is_native &= std::ranges::none_of(network.candidates[end], is_foreign);
    }
    // The first stage's bins up to the second's space, without the spaces at either end.
    const float end_frame = end < network.size()
                                ? convert_frame(network.bins[end].frame, second.line, first.line)
                                : lexicon::kInfiniteCost;
    size_t first_begin = next_first;
    while (next_first < first_network.size() && first_network.bins[next_first].frame < end_frame) {
      ++next_first;
    }
    size_t first_end = next_first;
    const auto is_empty_bin = [&](size_t i) { return first_network.bins[i].observed <= U' '; };
    while (first_begin < first_end && is_empty_bin(first_begin)) ++first_begin;
    while (first_begin < first_end && is_empty_bin(first_end - 1)) --first_end;
    is_native &= first_begin < first_end;
    if (is_native) {
      const auto first_frame = static_cast<int>(first_network.bins[first_begin].frame);
      const auto last_frame = static_cast<int>(first_network.bins[first_end - 1].frame + 0.5f);
      for (int frame = first_frame; frame <= last_frame; ++frame) {
        is_native &= workspace.frame_classes[frame][model::ScriptClassifier::kNative] >
                     1 - params.max_foreign_probability;
      }
    }

    for (size_t i = first_begin; is_native && i < first_end; ++i) {
      decode::ConfusionBin bin = first_network.bins[i];
      bin.frame = convert_frame(bin.frame, first.line, second.line);
      result.add_bin(bin, first_network.candidates[i]);
    }
    for (size_t i = is_native ? end : begin; i < std::min(end + 1, network.size()); ++i) {
      result.add_bin(network.bins[i], network.candidates[i]);
    }
  }
  workspace.network = std::move(result);
}

}  // namespace ocrfast::recognize
