// Loads the model that `native_driver.py export` writes, so that C++ programs can run without
// Python. The stream is a sequence of arrays, each preceded by its size in bytes as a uint64.
#pragma once

#include <cstdint>
#include <deque>
#include <istream>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "decode/options.h"
#include "model/model.h"
#include "nn/detection_network.h"

namespace ocrfast::testing {

template <class T>
std::vector<T> read_array(std::istream& stream) {
  uint64_t byte_count = 0;
  stream.read(reinterpret_cast<char*>(&byte_count), sizeof byte_count);
  std::vector<T> values(byte_count / sizeof(T));
  stream.read(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
  if (!stream) throw std::runtime_error("the model stream is truncated");
  return values;
}

inline std::u32string read_text(std::istream& stream) {
  const auto characters = read_array<char32_t>(stream);
  return {characters.begin(), characters.end()};
}

/// Owns the arrays that `views` refer to.
struct StreamedLayers {
  explicit StreamedLayers(std::istream& stream) {
    for (const nn::LayerShape& shape : read_array<nn::LayerShape>(stream)) {
      // The elements of a braced list are evaluated in order.
      views.push_back({shape, weights.emplace_back(read_array<int8_t>(stream)),
                       biases.emplace_back(read_array<int32_t>(stream)),
                       scales.emplace_back(read_array<float>(stream)),
                       scales.emplace_back(read_array<float>(stream))});
    }
  }

  std::deque<std::vector<int8_t>> weights;
  std::deque<std::vector<int32_t>> biases;
  std::deque<std::vector<float>> scales;
  std::vector<nn::LayerData> views;
};

inline model::Model read_model(std::istream& stream) {
  const StreamedLayers detector(stream), encoder(stream);
  const auto prototypes = read_array<int8_t>(stream);
  model::Model model(encoder.views, prototypes, read_text(stream));
  model.detector = std::make_shared<nn::DetectionNetwork>(detector.views);
  return model;
}

/// Reads the language lexicon, which follows the model.
inline decode::DecodeOptions read_decode_options(std::istream& stream) {
  auto text = read_text(stream);
  const auto bucket_sizes = read_array<uint32_t>(stream);
  return {.lexicon = std::make_shared<lexicon::Lexicon>(std::move(text), bucket_sizes,
                                                        read_array<double>(stream)),
          .is_language_lexicon = true};
}

}  // namespace ocrfast::testing
