#include "pipeline/constrained_lines.h"

#include <cstddef>
#include <utility>

#include "recognize/word_decoding.h"

namespace ocrfast::pipeline {

std::vector<RecognizedSegment> decode_constrained_lines(
    const decode::DecodeOptions& options, std::span<RecognizedSegment> segments,
    std::span<const layout::LayoutLine> layout_lines) {
  std::vector<RecognizedSegment> rejected;
  if (!options.is_constrained()) return rejected;
  std::vector<RecognizedSegment*> line_segments;
  for (const layout::LayoutLine& line : layout_lines) {
    line_segments.clear();
    for (int index : line.segment_indices) line_segments.push_back(&segments[index]);
    auto rejected_words = recognize::decode_constrained_line(options, line_segments);
    for (size_t i = 0; i < rejected_words.size(); ++i) {
      rejected.resize(segments.size());
      RecognizedSegment& copy = rejected[line.segment_indices[i]] = *line_segments[i];
      copy.words = std::move(rejected_words[i]);
    }
  }
  return rejected;
}

}  // namespace ocrfast::pipeline
