#include "teach/line_crops.h"

#include <algorithm>
#include <utility>

#include "core/page.h"
#include "core/segment.h"
#include "detect/detector.h"
#include "image/line_image.h"
#include "pipeline/params.h"
#include "pipeline/pipeline.h"
#include "teach/aligned_sample.h"

namespace ocrfast::teach {
namespace {

/// Bounds on an unrecognized region: width over height, and height over the page's text height.
constexpr int kMinUnrecognizedAspectRatio = 2;
constexpr float kMinUnrecognizedHeight = 0.7f, kMaxUnrecognizedHeight = 4;

/// Inserts the detected regions that look like lines but are not in `lines`.
void insert_unrecognized_lines(const image::Image& image, const detect::DetectorParams& params,
                               std::vector<TextRegion>& lines) {
  const detect::Detection detection = detect::detect_regions(image, params);
  if (!detection.text_height) return;
  for (const TextRegion& region : detection.regions) {
    const Box& box = region.box;
    const auto height = static_cast<float>(box.height());
    if (box.width() < kMinUnrecognizedAspectRatio * box.height() ||
        height < kMinUnrecognizedHeight * *detection.text_height ||
        height > kMaxUnrecognizedHeight * *detection.text_height) {
      continue;
    }
    // The first line in the same columns that is not above the region is the region or follows it.
    const int x = (box.left + box.right) / 2;
    const auto compute_y_offset = [&](const TextRegion& line) {
      return compute_center_y(line, x) - compute_center_y(region, x);
    };
    const auto next = std::ranges::find_if(lines, [&](const TextRegion& line) {
      return line.box.left < box.right && box.left < line.box.right &&
             compute_y_offset(line) > -height / 2;
    });
    if (next == lines.end() || compute_y_offset(*next) > height / 2) lines.insert(next, region);
  }
}

/// `upright` is the input image after `quarter_turns` clockwise rotations.
LineCrop crop_region(const image::Image& upright, const TextRegion& region, int quarter_turns) {
  image::LineImage line;
  image::crop_line(upright, region, line);
  const int y_offset = compute_rounded_y_offset(region, region.box.width());
  const Box box{region.box.left, std::max(region.box.top + std::min(y_offset, 0), 0),
                region.box.right,
                std::min(region.box.bottom + std::max(y_offset, 0), upright.height)};
  return {std::move(line.pixels),
          rotate_box(box, upright.width, upright.height, (4 - quarter_turns) % 4)};
}

}  // namespace

std::vector<LineCrop> crop_lines(const model::Model& model, const image::Image& image) {
  const Page page = pipeline::read_page(model, image);
  const int quarter_turns = page.rotation / 90;
  simd::Buffer<uint8_t> storage;
  const image::Image upright =
      quarter_turns ? image::rotate_image(image, quarter_turns, storage) : image;
  std::vector<TextRegion> regions;
  for (const Line& line : page.lines) {
    if (!line.regions.empty()) regions.push_back(merge_regions(line.regions));
  }
  insert_unrecognized_lines(upright, pipeline::get_pipeline_params(model.params.text_kind).detector,
                            regions);
  std::vector<LineCrop> crops;
  for (const TextRegion& region : regions) {
    crops.push_back(crop_region(upright, region, quarter_turns));
  }
  return crops;
}

LineCrop crop_single_line(const image::Image& image) {
  return crop_region(image, get_full_region(image), 0);
}

}  // namespace ocrfast::teach
