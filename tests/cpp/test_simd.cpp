// Compares each kernel with a scalar reference, on every ISA.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <numbers>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

#include "simd/kernels/alpha.h"
#include "simd/kernels/fourier.h"
#include "simd/kernels/gemm.h"
#include "simd/kernels/logits.h"
#include "simd/kernels/neighbors.h"
#include "simd/kernels/pixels.h"
#include "simd/kernels/template_match.h"
#include "simd/packed_weights.h"
#include "support.h"

namespace ocrfast::simd {
namespace {

using Bytes = std::vector<uint8_t>;

/// A random matrix product with two taps, and its reference result.
struct GemmCase {
  static constexpr int kTaps = 2, kTapBytes = 16, kDepth = kTaps * kTapBytes;

  GemmCase(size_t row_count, int output_count, int max_weight)
      : input(make_random_values<uint8_t>(row_count * kDepth, 0, kMaxActivation)),
        bias(make_random_values<int32_t>(output_count, -999, 999)) {
    auto weights = make_random_values<int8_t>(output_count * kDepth, -max_weight, max_weight, 2);
    // The first row and the first output give the largest possible partial sums.
    std::fill_n(input.begin(), kDepth, kMaxActivation);
    std::fill_n(weights.begin(), kDepth, -max_weight);
    packed = PackedWeights(weights, kDepth);
    args = {input.data(), row_count,     kDepth,      kTaps,        kTapBytes,
            kTapBytes,    packed.data(), bias.data(), output_count, fits_int16_sums(weights)};
    for (size_t row = 0; row < row_count; ++row) {
      for (int output = 0; output < output_count; ++output) {
        const uint8_t* first = &input[row * kDepth];
        sums.push_back(
            std::inner_product(first, first + kDepth, &weights[output * kDepth], bias[output]));
      }
    }
  }

  Bytes input;
  std::vector<int32_t> bias, sums;
  PackedWeights packed;
  GemmArgs args{};
};

template <class Test>
void for_each_gemm_case(const Test& test) {
  for (const size_t row_count : {1, 7, 25}) {
    for (const int output_count : {16, 48, 80}) {
      for (const int max_weight : {32, 127}) {
        CAPTURE(row_count);
        CAPTURE(output_count);
        CAPTURE(max_weight);
        const GemmCase gemm(row_count, output_count, max_weight);
        REQUIRE(gemm.args.fits_int16_sums == (max_weight == 32));
        for_each_isa([&] { test(gemm); });
      }
    }
  }
}

TEST_CASE("simd: the portable ISA is always supported, and an unknown ISA is rejected") {
  CHECK(get_supported_isas().back() == "portable");
  CHECK_THROWS_AS(set_active_isa("mmx"), std::invalid_argument);
}

TEST_CASE("simd: Buffer is aligned to a cache line") {
  for (const size_t size : {1, 63, 1000}) {
    CHECK(reinterpret_cast<uintptr_t>(Buffer<uint8_t>(size).data()) % 64 == 0);
  }
}

TEST_CASE("simd: PackedWeights rejects an incomplete row") {
  CHECK_THROWS_AS(PackedWeights(std::vector<int8_t>(7), 4), std::invalid_argument);
}

TEST_CASE("simd: compute_scores matches the reference") {
  for_each_gemm_case([](const GemmCase& gemm) {
    const std::vector<float> output_scale(gemm.args.outputs, 0.5f), row_scale(gemm.args.rows, 4);
    std::vector<float> scores(gemm.sums.size()), expected;
    for (const int32_t sum : gemm.sums) expected.push_back(static_cast<float>(2 * sum));
    get_kernels<GemmKernels>().compute_scores(gemm.args, output_scale.data(), row_scale.data(),
                                              scores.data(), gemm.args.outputs);
    CHECK(scores == expected);
  });
}

TEST_CASE("simd: compute_activations matches the reference") {
  for_each_gemm_case([](const GemmCase& gemm) {
    const size_t output_count = gemm.args.outputs;
    const std::vector<float> scale(output_count, 1.0f / 256), shortcut_scale(output_count, 0.5f);
    const auto shortcut = make_random_values<uint8_t>(gemm.sums.size(), 0, kMaxActivation, 3);
    for (const bool is_residual : {false, true}) {
      Bytes output(gemm.sums.size()), expected;
      for (size_t i = 0; i < output.size(); ++i) {
        const double value = std::max(gemm.sums[i], 0) / 256.0 + is_residual * shortcut[i] * 0.5;
        expected.push_back(static_cast<uint8_t>(std::nearbyint(std::min(value, 127.0))));
      }
      get_kernels<GemmKernels>().compute_activations(
          gemm.args, {scale.data(), is_residual ? shortcut.data() : nullptr, shortcut_scale.data(),
                      output.data(), output_count});
      CHECK(output == expected);
    }
  });
}

TEST_CASE("simd: find_candidates returns exactly the sums above the threshold") {
  for_each_gemm_case([](const GemmCase& gemm) {
    const std::vector<int32_t> thresholds(gemm.args.rows, gemm.sums[1]);
    std::vector<IndexPair> pairs(gemm.sums.size());
    pairs.resize(get_kernels<NeighborKernels>().find_candidates(gemm.args, thresholds.data(), 100,
                                                                pairs.data()));
    std::vector<size_t> indices, expected;
    for (const IndexPair pair : pairs)
      indices.push_back(pair.query * gemm.args.outputs + pair.vector - 100);
    std::sort(indices.begin(), indices.end());
    for (size_t i = 0; i < gemm.sums.size(); ++i) {
      if (gemm.sums[i] > gemm.sums[1]) expected.push_back(i);
    }
    CHECK(indices == expected);
  });
}

TEST_CASE("simd: searches and blending of scores match the reference") {
  for (const int count : {16, 48, 160}) {
    const auto scores = make_random_values<float>(count, -20, 20, count);
    const auto others = make_random_values<float>(count, -20, 20, 1);
    const float maximum = *std::max_element(scores.begin(), scores.end());
    std::vector<int32_t> expected_indices;
    std::vector<float> expected_blend;
    for (int i = 0; i < count; ++i) {
      if (scores[i] > maximum - 9) expected_indices.push_back(i);
      expected_blend.push_back(scores[i] * 0.3f + (others[i] + scores[i]) * 0.7f);
    }
    for_each_isa([&] {
      const auto& kernels = get_kernels<LogitKernels>();
      CHECK(kernels.find_max(scores.data(), count) == maximum);
      std::vector<int32_t> top(count), above(count);
      top.resize(get_kernels<GemmKernels>().find_top_indices(scores.data(), count, 9, top.data()));
      above.resize(kernels.find_indices_above(scores.data(), count, maximum - 9, above.data()));
      CHECK(top == expected_indices);
      CHECK(above == expected_indices);
      auto blended = scores;
      kernels.blend(blended.data(), count, 0.3f, others.data(), scores.data(), 0.7f);
      CHECK(blended == expected_blend);
    });
  }
}

TEST_CASE("simd: distances match the reference at sizes around the vector width") {
  for (const size_t size : {1, 15, 16, 17, 63, 64, 65, 200}) {
    CAPTURE(size);
    const auto queries = make_random_values<uint8_t>(size + 64, 0, 255, 1);
    const auto vectors = make_random_values<uint8_t>(2 * size + 64, 0, 255, 2);
    // The sums are integers below 2^24, so the float distances are exact too.
    const std::vector<float> float_queries(queries.begin(), queries.end());
    const std::vector<float> float_vectors(vectors.begin(), vectors.end());
    double expected = 0;
    for (size_t i = 0; i < size; ++i) expected += std::pow(queries[i] - vectors[size + i], 2);
    for_each_isa([&] {
      const auto& kernels = get_kernels<NeighborKernels>();
      const IndexPair pair{0, 1};
      double byte_distance = -1, float_distance = -1;
      kernels.compute_byte_distances({queries.data(), vectors.data(), size}, &pair, 1,
                                     &byte_distance);
      kernels.compute_float_distances({float_queries.data(), float_vectors.data(), size}, &pair, 1,
                                      &float_distance);
      CHECK(byte_distance == expected);
      CHECK(float_distance == expected);
    });
  }
}

TEST_CASE("simd: multiply and quantize match the reference") {
  constexpr size_t kRows = 11, kDepth = 5, kColumns = 48;
  const auto left = make_random_values<float>(kRows * kDepth, -9, 9, 1);
  const auto right = make_random_values<float>(kDepth * kColumns, -9, 9, 2);
  std::vector<float> expected(kRows * kColumns);
  for (size_t i = 0; i < expected.size(); ++i) {
    for (size_t k = 0; k < kDepth; ++k)
      expected[i] += left[i / kColumns * kDepth + k] * right[k * kColumns + i % kColumns];
  }
  const std::vector<float> origin(kColumns, -30);
  Bytes expected_codes;
  for (size_t i = 0; i < kColumns; ++i) {
    expected_codes.push_back(
        static_cast<uint8_t>(std::nearbyint(std::clamp((expected[i] + 30) * 2, 0.0f, 127.0f))));
  }
  for_each_isa([&] {
    const auto& kernels = get_kernels<NeighborKernels>();
    std::vector<float> product(expected.size());
    kernels.multiply(left.data(), right.data(), kRows, kDepth, kColumns, product.data());
    CHECK(product == expected);
    Bytes codes(kColumns);
    const auto stats =
        kernels.quantize(expected.data(), origin.data(), 2, 127, kColumns, codes.data());
    CHECK(codes == expected_codes);
    CHECK(stats.sum == std::accumulate(codes.begin(), codes.end(), 0));
    CHECK(stats.sum_of_squares == std::inner_product(codes.begin(), codes.end(), codes.begin(), 0));
  });
}

TEST_CASE("simd: color conversion, downscaling and contrast match the reference") {
  for (const int step : {1, 3, 4}) {
    for (const int count : {1, 31, 32, 65, 150}) {
      CAPTURE(step);
      CAPTURE(count);
      const int row_bytes = 2 * (count + 1) * step, channel_count = std::min(step, 3);
      const auto pixels = make_random_values<uint8_t>(2 * row_bytes, 0, 255);
      const auto average = [](int a, int b) { return (a + b + 1) / 2; };
      const auto average_column = [&](int i) { return average(pixels[i], pixels[row_bytes + i]); };
      for_each_isa([&] {
        const auto& kernels = get_kernels<PixelKernels>();
        Bytes gray(count), contrast(count), scratch(count * step), downscaled(count * step);
        kernels.convert_to_gray(pixels.data(), step, kMeanChannel, count, gray.data());
        kernels.compute_contrast(pixels.data(), step, count, scratch.data(), contrast.data());
        kernels.downscale_by_two(pixels.data(), &pixels[row_bytes], step, count, downscaled.data());
        Bytes expected_gray, expected_contrast, expected_downscaled = downscaled;
        for (int x = 0; x < count; ++x) {
          int sum = 0, max_difference = 0;
          for (int channel = 0; channel < channel_count; ++channel) {
            const int i = x * step + channel, source = 2 * x * step + channel;
            sum += pixels[i];
            max_difference = std::max(max_difference, std::abs(pixels[i] - pixels[i + 2 * step]));
            expected_downscaled[i] = average(average_column(source), average_column(source + step));
          }
          expected_gray.push_back(sum / channel_count);
          expected_contrast.push_back(max_difference);
        }
        CHECK(gray == expected_gray);
        CHECK(contrast == expected_contrast);
        CHECK(downscaled == expected_downscaled);
      });
    }
  }
}

TEST_CASE("simd: block kernels match the reference") {
  constexpr int kBlocks = 2, kWidth = 64 * kBlocks, kStep = 2;
  const auto rows = make_random_values<uint8_t>(kLineHeight * kWidth, 0, 255);
  const uint8_t* row = &rows[kWidth];
  const Bytes thresholds{100, 200};
  const uint16_t weights[] = {56, 200};
  Bytes expected_columns, expected_blend, expected_gradients, expected_maxima(kBlocks);
  std::vector<int32_t> expected_sums(kBlocks);
  std::vector<uint64_t> expected_bits(kBlocks);
  for (int x = 0; x < kWidth; ++x) {
    for (int y = 0; y < kLineHeight; ++y) expected_columns.push_back(rows[y * kWidth + x]);
    expected_blend.push_back((56 * rows[x] + 200 * row[x] + 128) / kBlendWeightSum);
    const int gradient = std::abs(row[x] - row[x - kStep]);
    expected_gradients.push_back(std::max(gradient, 50));
    expected_sums[x / 64] += std::max(gradient - 30, 0);
    expected_maxima[x / 64] = std::max({expected_maxima[x / 64], rows[x], row[x]});
    expected_bits[x / 64] |= uint64_t{row[x] > thresholds[x / 64]} << x % 64;
  }
  Bytes expected_column;
  for (int y = 0; y < kLineHeight; ++y) {
    expected_column.push_back((56 * rows[y * kWidth + 5] + 200 * rows[y * kWidth + 6] + 128) /
                              kBlendWeightSum);
  }
  for_each_isa([&] {
    const auto& kernels = get_kernels<PixelKernels>();
    Bytes columns(rows.size()), blend(kWidth), gradients(kWidth, 50), maxima(kBlocks),
        column(kLineHeight);
    std::vector<int32_t> sums(kBlocks);
    std::vector<uint64_t> bits(kBlocks);
    const int32_t first_column = 5;
    kernels.transpose_to_columns(rows.data(), kWidth, kBlocks, columns.data());
    kernels.blend_columns(columns.data(), &first_column, weights, 2, 1, column.data());
    kernels.blend_rows(rows.data(), kWidth, weights, 2, kBlocks, blend.data());
    kernels.update_gradient_maxima(row, kStep, kBlocks, gradients.data());
    kernels.sum_gradients(row, kStep, 30, kBlocks, sums.data());
    kernels.compute_block_maxima(rows.data(), kWidth, 2, kBlocks, maxima.data());
    kernels.threshold_to_bits(row, thresholds.data(), kBlocks, bits.data());
    CHECK(columns == expected_columns);
    CHECK(column == expected_column);
    CHECK(blend == expected_blend);
    CHECK(gradients == expected_gradients);
    CHECK(sums == expected_sums);
    CHECK(maxima == expected_maxima);
    CHECK(bits == expected_bits);
  });
}

TEST_CASE("simd: normalize_contrast is linear for both polarities") {
  for (const auto& range : {std::pair{40, 200}, std::pair{255, 0}}) {
    const int background = range.first, foreground = range.second;
    for_each_isa([&] {
      Bytes pixels(256);
      std::iota(pixels.begin(), pixels.end(), 0);
      get_kernels<PixelKernels>().normalize_contrast(pixels.data(), 256, background, foreground);
      double max_error = 0;
      for (int i = 0; i < 256; ++i) {
        const double expected = 127.0 * (i - background) / (foreground - background);
        max_error = std::max(max_error, std::abs(pixels[i] - std::clamp(expected, 0.0, 127.0)));
      }
      CHECK(max_error < 1);  // 0.5 from rounding, and 255 / 512 from the fixed-point gain.
    });
  }
}

TEST_CASE("simd: alpha kernels match the reference") {
  constexpr int kCount = 77;
  const auto pixels = make_random_values<uint8_t>(4 * kCount, 0, 255);
  Bytes expected, alphas;
  for (int i = 0; i < 4 * kCount; ++i) {
    const int alpha = pixels[i | 3];
    alphas.push_back(alpha);
    expected.push_back(i % 4 == 3 ? 255 : (pixels[i] * alpha + 90 * (255 - alpha) + 127) / 255);
  }
  for_each_isa([&] {
    Bytes output(pixels.size());
    AlphaRange range;
    get_kernels<AlphaKernels>().composite(pixels.data(), kCount, 90, output.data());
    get_kernels<AlphaKernels>().extend_range(pixels.data(), kCount, range);
    CHECK(output == expected);
    CHECK(range.min == *std::min_element(alphas.begin(), alphas.end()));
    CHECK(range.max == *std::max_element(alphas.begin(), alphas.end()));
  });
}

TEST_CASE("simd: find_range and find_min_index match the reference") {
  for (const size_t count : {1, 16, 37}) {
    for_each_isa([&] {
      const auto& kernels = get_kernels<TemplateMatchKernels>();
      auto values = make_random_values<float>(count, -5, 5);
      const auto minimum = std::min_element(values.begin(), values.end());
      CHECK(kernels.find_min_index(values.data(), count) == size_t(minimum - values.begin()));
      CHECK(kernels.find_range(values.data(), count).min == *minimum);
      CHECK(kernels.find_range(values.data(), count).max ==
            *std::max_element(values.begin(), values.end()));
      values[count / 2] = std::numeric_limits<float>::infinity();
      CHECK(std::isnan(kernels.find_range(values.data(), count).min));
    });
  }
}

TEST_CASE("simd: correlation with a shifted impulse shifts the tile") {
  constexpr size_t kHeight = 16, kWidth = 32, kArea = kHeight * kWidth;
  std::vector<float> twiddles, impulse(kArea), zeros(kArea);
  for (size_t i = 0; i < kWidth; ++i) {
    const double angle = -2 * std::numbers::pi * i / kWidth;
    twiddles.insert(twiddles.end(), {float(std::cos(angle)), float(std::sin(angle))});
  }
  impulse[2 * kWidth + 3] = 1;
  const auto values = make_random_values<float>(kArea, -1, 1);
  for_each_isa([&] {
    const auto& kernels = get_kernels<FourierKernels>();
    std::vector<float> scratch(2 * kArea), column(32 * kHeight), spectrum(2 * kArea), result(kArea);
    const FourierTile tile{kHeight, kWidth, twiddles.data(), kWidth, scratch.data(), column.data()};
    kernels.transform(tile, {impulse.data(), zeros.data(), kWidth}, spectrum.data());
    kernels.correlate_floats(tile, {values.data(), zeros.data(), kWidth}, spectrum.data(),
                             {result.data(), kHeight, kWidth, kWidth}, {});
    float max_error = 0;
    for (size_t i = 0; i < kArea; ++i) {
      const float expected = values[(i / kWidth + 2) % kHeight * kWidth + (i + 3) % kWidth];
      max_error = std::max(max_error, std::abs(result[i] / kArea - expected));
    }
    // Three transforms of log2(kArea) = 9 stages, with one rounding error per stage.
    CHECK(max_error < 27 * std::numeric_limits<float>::epsilon());
  });
}

}  // namespace
}  // namespace ocrfast::simd
