#include "image/grayscale.h"

#include "simd/aligned.h"
#include "simd/isa.h"
#include "simd/kernels/pixels.h"

namespace ocrfast::image {

void convert_to_grayscale(const StridedImage& source, uint8_t* output) {
  simd::Buffer<uint8_t> storage;
  const Image image = pack_image(source, storage);
  const auto convert_row = simd::get_kernels<simd::PixelKernels>().convert_to_gray;
  for (int y = 0; y < image.height; ++y, output += image.width) {
    convert_row(image.row(y), image.step, simd::kMeanChannel, image.width, output);
  }
}

}  // namespace ocrfast::image
