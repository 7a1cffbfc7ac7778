#include "pipeline/regions.h"

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <string>

#include "core/cancellation.h"
#include "core/parallel.h"
#include "core/translation.h"
#include "pipeline/pipeline.h"

namespace ocrfast::pipeline {
namespace {

image::StridedImage crop_strided_image(image::StridedImage image, const Box& box) {
  image.data += box.top * image.y_stride + box.left * image.x_stride;
  image.width = box.width(), image.height = box.height();
  return image;
}

bool has_deadline_passed() {
  CancellationToken* token = get_active_token();
  return token && token->get_reason() == CancellationReason::kDeadline;
}

}  // namespace

std::vector<Page> read_regions(const image::StridedImage& image,
                               std::span<const RegionRequest> requests, int thread_count) {
  for (size_t i = 0; i < requests.size(); ++i) {
    const Box& box = requests[i].box;
    if (box.empty() || box.left < 0 || box.top < 0 || box.right > image.width ||
        box.bottom > image.height) {
      throw std::invalid_argument("regions[" + std::to_string(i) +
                                  "] is empty or exceeds the image");
    }
  }
  std::vector<Page> pages(requests.size());
  const int worker_count = static_cast<int>(std::clamp<size_t>(requests.size(), 1, thread_count));
  std::atomic<size_t> next_index = 0;
  run_on_threads(worker_count, [&] {
    simd::Buffer<uint8_t> storage;
    for (size_t i; (i = next_index++) < requests.size();) {
      if (has_deadline_passed()) {
        pages[i].is_partial = true;
        continue;
      }
      const RegionRequest& request = requests[i];
      const image::Image crop = image::pack_image(crop_strided_image(image, request.box), storage);
      pages[i] =
          read_page(request.model, crop,
                    {request.single_line, thread_count / worker_count, request.decode_options});
      translate_page(pages[i], request.box.left, request.box.top);
    }
  });
  return pages;
}

}  // namespace ocrfast::pipeline
