// Aligns a transcript with the image of one line.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "image/image.h"
#include "model/model.h"
#include "teach/aligned_sample.h"
#include "teach/transcript_mismatch.h"

namespace ocrfast::teach {

struct AlignmentResult {
  /// Absent if the image is blank, or too narrow for the text.
  std::optional<SampleAlignment> alignment;
  TranscriptMismatch mismatch;
  std::optional<float> frames_per_char;  ///< Absent if the image is blank.
};

/// Throws std::invalid_argument if `text` is empty or too long, or the line is too wide.
AlignmentResult align_transcript(const model::Model& model, const image::Image& image,
                                 std::u32string_view text);

/// Returns the greedy decoding of the image of one line, without any filtering or lexicon.
std::u32string recognize_greedily(const model::Model& model, const image::Image& image);

}  // namespace ocrfast::teach
