#include "pipeline/photographed_lines.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "detect/line_detector.h"
#include "pipeline/detected_lines.h"

namespace ocrfast::pipeline {
namespace {

struct PhotographedLineParams {
  /// A line is uncertain below this mean text score, or this text score per unit of capacity.
  float max_uncertain_mean_score = 0.8f, max_uncertain_fill_fraction = 0.35f;
  float max_aspect_ratio = 12;  ///< A longer line is from a document.
  /// If the detector finds no line, the text is assumed to have this fraction of the image's
  /// height.
  float default_text_height = 0.68f;
  /// A detected line needs these fractions of the image's width and height.
  float min_line_length = 0.4f, min_line_height = 0.25f;
  float min_score_gain = 0.3f;
  float min_mean_text_score = 0.2f;
};

bool is_uncertain_line(const RecognizedSegment& segment, const PhotographedLineParams& params) {
  return segment.words.empty() || get_mean_text_score(segment) < params.max_uncertain_mean_score ||
         segment.text_score < params.max_uncertain_fill_fraction * segment.char_capacity;
}

/// Returns the most prominent upright line, extended over the whole width.
LinePath find_crop_path(const ReadContext& context, const image::Image& image,
                        const PhotographedLineParams& params) {
  const auto width = static_cast<float>(image.width), height = static_cast<float>(image.height);
  LinePath whole{.center = {width / 2, height / 2}, .height = params.default_text_height * height};
  image::Pyramid pyramid(image);
  const nn::TileMask tiles(image.width, image.height, true);
  for (auto [path, score] : detect::detect_lines(*context.model.detector, pyramid, tiles)) {
    if (find_upright_turns(path.direction) % 2 || path.length < params.min_line_length * width ||
        path.height < params.min_line_height * height)
      continue;
    if (path.direction.x < 0) path = reverse_path(path);
    whole = {path.map_to_image((width / 2 - path.center.x) / path.direction.x, 0), path.direction,
             0, path.height};
    break;
  }
  whole.length = std::max(width / whole.direction.x - whole.height, 1.0f);
  return whole;
}

}  // namespace

void refine_photographed_line(const ReadContext& context, const image::Image& image,
                              CropLine& line) {
  constexpr PhotographedLineParams kParams;
  if (!is_uncertain_line(line.segment, kParams) || line.segment.is_noise_free ||
      image.width > kParams.max_aspect_ratio * image.height || !is_photograph(image))
    return;
  RecognizedSegment segment = run_stage(context.trace, "recognize", [&] {
    context.recognizer.set_second_stage_use(recognize::SecondStageUse::kUncertainLines);
    return context.recognizer.recognize_path(image, find_crop_path(context, image, kParams));
  });
  context.recognizer.set_second_stage_use(recognize::SecondStageUse::kCjkLines);
  if (!segment.words.empty() && get_mean_text_score(segment) > kParams.min_mean_text_score &&
      segment.text_score > line.segment.text_score + kParams.min_score_gain) {
    line.segment = std::move(segment);
  }
}

}  // namespace ocrfast::pipeline
