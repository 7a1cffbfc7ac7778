// The pipeline reads any image without a memory error, and returns well-formed words.
#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <vector>

#include "model_stream.h"
#include "pipeline/pipeline.h"

using namespace ocrfast;

namespace {

std::ifstream open_model_stream() {
  const char* path = std::getenv("OCRFAST_FUZZ_MODEL");
  if (!path) throw std::runtime_error("OCRFAST_FUZZ_MODEL is not set; use .ci/fuzz");
  return std::ifstream(path, std::ios::binary);
}

/// Draws a row of equally spaced rectangles, which the detector treats as text or table rules.
void draw_rectangles(FuzzedDataProvider& input, const image::Image& image, uint8_t* pixels) {
  int left = input.ConsumeIntegralInRange(0, image.width - 1);
  int top = input.ConsumeIntegralInRange(0, image.height - 1);
  const int width = input.ConsumeIntegralInRange(1, 40),
            height = input.ConsumeIntegralInRange(1, 60);
  const int x_step = input.ConsumeIntegralInRange(0, 30),
            y_step = input.ConsumeIntegralInRange(0, 20);
  const auto value = input.ConsumeIntegral<uint8_t>();
  for (int count = input.ConsumeIntegralInRange(1, 16); count > 0 && left < image.width; --count) {
    for (int y = top; y < std::min(top + height, image.height); ++y) {
      std::fill_n(pixels + y * image.stride + left * image.step,
                  std::min(width, image.width - left) * image.step, value);
    }
    left += x_step;
    top += y_step;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static std::ifstream stream = open_model_stream();
  static const model::Model model = testing::read_model(stream);
  static const decode::DecodeOptions default_options = testing::read_decode_options(stream);

  FuzzedDataProvider input(data, size);
  const int width = input.ConsumeIntegralInRange(1, 250),
            height = input.ConsumeIntegralInRange(1, 150);
  const int step = input.PickValueInArray({1, 3, 4});
  const bool single_line = input.ConsumeBool();
  decode::DecodeOptions options = default_options;
  const int constraint = input.ConsumeIntegralInRange(0, 3);
  if (constraint == 1) options.allowed_characters = U"-.1I";
  if (constraint == 2) {
    options.automaton = std::make_shared<decode::Automaton>(
        decode::Automaton::from_choices({U"I", U"II", U"I I", U"---"}));
  }
  std::vector<uint8_t> pixels(width * height * step, input.ConsumeIntegral<uint8_t>());
  const image::Image image{pixels.data(), width, height, step, width * step};
  while (input.remaining_bytes() > 0) draw_rectangles(input, image, pixels.data());

  const Page page =
      pipeline::read_page(model, image, {.single_line = single_line, .decode_options = options});
  for (const Line& line : page.lines) {
    if (line.words.empty()) std::abort();
    for (const Word& word : line.words) {
      if (word.text.empty() || word.characters.size() != word.text.size()) std::abort();
      if (!(word.confidence >= 0 && word.confidence <= 1)) std::abort();
    }
  }
  return 0;
}
