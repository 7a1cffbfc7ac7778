// Builds the logits of a line from a description of its frames.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "nn/logits.h"

namespace ocrfast::testing {

struct FrameAlternative {
  int frame;
  char32_t character;
  float cost;  ///< In nats below the frame's best class.
};

/// `frames` has the best character of each frame; one that `alphabet` lacks, such as ~, is a blank.
inline nn::Logits build_logits(std::u32string_view alphabet, std::u32string_view frames,
                               const std::vector<FrameAlternative>& alternatives = {},
                               float max_logit = 18) {
  const size_t class_count = alphabet.size() + 1;
  std::vector<float> values(frames.size() * class_count, max_logit - 18);
  const auto set_logit = [&](size_t frame, char32_t character, float logit) {
    values[frame * class_count + (alphabet.find(character) + 1)] = logit;
  };
  for (size_t frame = 0; frame < frames.size(); ++frame) set_logit(frame, frames[frame], max_logit);
  for (const auto& [frame, character, cost] : alternatives) {
    set_logit(frame, character, max_logit - cost);
  }
  return nn::make_logits(values, static_cast<int>(class_count));
}

}  // namespace ocrfast::testing
