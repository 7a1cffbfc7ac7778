// Recognizes images without Python, for emulated CPUs. native_driver.py writes its standard input:
// a model, a lexicon, and RGB images. It prints the active ISA, and then one line per word.
#include <cstdint>
#include <iostream>

#include "model_stream.h"
#include "pipeline/pipeline.h"
#include "simd/isa.h"

int main() {
  using namespace ocrfast;
  const model::Model model = testing::read_model(std::cin);
  const decode::DecodeOptions decode_options = testing::read_decode_options(std::cin);
  std::cout << simd::get_active_isa_name() << '\n';
  for (const int32_t width : testing::read_array<int32_t>(std::cin)) {
    const auto pixels = testing::read_array<uint8_t>(std::cin);
    const int height = static_cast<int>(pixels.size()) / (3 * width);
    const Page page = pipeline::read_page(model, {pixels.data(), width, height, 3, 3 * width},
                                          {.decode_options = decode_options});
    for (const Line& line : page.lines) {
      for (const Word& word : line.words) {
        const Box& box = word.box;
        std::cout << word.confidence << ' ' << box.left << ' ' << box.top << ' ' << box.right << ' '
                  << box.bottom;
        for (const char32_t character : word.text) std::cout << ' ' << uint32_t{character};
        std::cout << '\n';
      }
    }
  }
}
