#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "match/glyph_crops.h"
#include "match/index.h"
#include "match/principal_axes.h"
#include "match/stroke_directions.h"
#include "match/template_match.h"
#include "match/top_k_selector.h"
#include "support.h"

namespace ocrfast::match {
namespace {

/// Compares `Index::search` with brute force. The values must be integers below 256 and
/// `dimensions` at most 256, so that float distances are exact.
template <class T>
void check_search(const std::vector<T>& vectors, const std::vector<T>& queries, size_t dimensions,
                  size_t k) {
  using Distance = typename Index<T>::Distance;
  std::vector<Distance> expected_distances;
  std::vector<int64_t> expected_ids;
  for (size_t query = 0; query < queries.size(); query += dimensions) {
    std::vector<std::pair<Distance, int64_t>> neighbors;
    for (size_t id = 0; id < vectors.size() / dimensions; ++id) {
      Distance distance = 0;
      for (size_t i = 0; i < dimensions; ++i) {
        const Distance difference = queries[query + i] - vectors[id * dimensions + i];
        distance += difference * difference;
      }
      neighbors.emplace_back(distance, id);
    }
    std::ranges::sort(neighbors);
    for (const auto& [distance, id] : std::span(neighbors).first(k)) {
      expected_distances.push_back(distance);
      expected_ids.push_back(id);
    }
  }
  for_each_isa([&] {
    std::vector<Distance> distances(expected_ids.size());
    std::vector<int64_t> ids(expected_ids.size());
    Index<T>(vectors, dimensions).search(queries, k, distances, ids);
    CHECK(distances == expected_distances);
    CHECK(ids == expected_ids);
  });
}

template <class T>
std::vector<T> make_byte_values(size_t count, uint32_t seed) {
  const auto bytes = make_random_values<uint8_t>(count, 0, 255, seed);
  return {bytes.begin(), bytes.end()};
}

/// Returns rows of rank 4: each random value is repeated dimensions / 4 times.
template <class T>
std::vector<T> make_low_rank_rows(size_t count, size_t dimensions, uint32_t seed) {
  std::vector<T> rows;
  for (const T value : make_byte_values<T>(4 * count, seed)) {
    rows.insert(rows.end(), dimensions / 4, value);
  }
  return rows;
}

template <class Pixel>
std::vector<double> compute_reference_errors(const TemplateSearch<Pixel>& search) {
  const auto [height, width] = search.pattern_size;
  std::vector<double> errors;
  for (size_t top = 0; top + height <= search.image_size.rows; ++top) {
    for (size_t left = 0; left + width <= search.image_size.columns; ++left) {
      double sum = 0, count = 0;
      for (size_t i = 0; i < search.pattern.size(); ++i) {
        if (!search.mask.empty() && !search.mask[i]) continue;
        const double pixel =
            search.image[(top + i / width) * search.image_size.columns + left + i % width];
        sum += (pixel - search.pattern[i]) * (pixel - search.pattern[i]);
        ++count;
      }
      errors.push_back(sum / count);
    }
  }
  return errors;
}

TEST_CASE("match: TopKSelector returns the k smallest keys") {
  for (const size_t k : {1, 2, 7, 100}) {
    std::vector<uint64_t> buffer(TopKSelector::get_buffer_size(k)), expected(k);
    TopKSelector selector(k, buffer.data());
    for (uint64_t i = 1; i <= 1009; ++i) {
      selector.add(i * 389 % 1009);  // A permutation of 0..1008.
      if (i % 50 == 0) selector.update_limit();
    }
    std::iota(expected.begin(), expected.end(), 0);
    CHECK(std::ranges::equal(selector.get_sorted_keys(), expected));
  }
}

TEST_CASE_TEMPLATE("match: Index equals brute force", T, uint8_t, float) {
  for (const size_t dimensions : {1, 17, 64, 65}) {
    for (const size_t count : {5, 33, 1100}) {
      CAPTURE(dimensions);
      CAPTURE(count);
      check_search(make_byte_values<T>(count * dimensions, 1),
                   make_byte_values<T>(7 * dimensions, 2), dimensions, 5);
    }
  }
}

TEST_CASE_TEMPLATE("match: Index with principal axes equals brute force", T, uint8_t, float) {
  auto queries = make_low_rank_rows<T>(2, 128, 2);
  for (const T value : make_byte_values<T>(128, 3)) queries.push_back(value);  // Full rank.
  check_search(make_low_rank_rows<T>(8200, 128, 1), queries, 128, 3);
}

TEST_CASE("match: Index rejects invalid arguments") {
  const std::vector<float> valid{1, 2, 3, 4}, with_nan{1, NAN};
  CHECK_THROWS_AS(Index<float>({}, 2), std::invalid_argument);
  CHECK_THROWS_AS(Index<float>(valid, 3), std::invalid_argument);
  CHECK_THROWS_AS(Index<float>(with_nan, 2), std::invalid_argument);
  CHECK_THROWS_AS(Index<float>(valid, 2).search(valid, 3, {}, {}), std::invalid_argument);
  CHECK_THROWS_AS(Index<float>(valid, 2).search(valid, 1, {}, {}), std::invalid_argument);
}

TEST_CASE("match: principal axes do not increase a norm, and preserve it in their span") {
  auto sample = make_low_rank_rows<float>(50, 32, 1);
  for (float& value : sample) value -= 127.5f;
  for_each_isa([&] {
    const auto axes = compute_principal_axes(sample, 32, 16);
    REQUIRE(axes.size() == 32 * 16);
    const auto compute_norm_ratio = [&](const float* row) {
      double squared_norm = 0;
      for (size_t axis = 0; axis < 16; ++axis) {
        double coordinate = 0;
        for (size_t i = 0; i < 32; ++i) coordinate += row[i] * axes[i * 16 + axis];
        squared_norm += coordinate * coordinate;
      }
      return squared_norm / std::inner_product(row, row + 32, row, 0.0);
    };
    CHECK(compute_norm_ratio(sample.data()) == doctest::Approx(1));
    CHECK(compute_norm_ratio(make_random_values<float>(32, -1, 1).data()) <= 1);
  });
  CHECK(compute_principal_axes(std::vector<float>(64), 32, 16).empty());
}

TEST_CASE_TEMPLATE("match: match_template is within its error bound", Pixel, uint8_t, float) {
  // The sizes select the direct kernels, the FFT, and one sum per offset.
  const std::pair<Extent, Extent> cases[] = {
      {{23, 70}, {3, 5}}, {{60, 90}, {20, 33}}, {{190, 200}, {182, 183}}, {{31, 32}, {30, 30}}};
  for (const auto& [image_size, pattern_size] : cases) {
    for (const bool is_masked : {false, true}) {
      const auto image = make_byte_values<Pixel>(image_size.area(), 1);
      const auto pattern = make_byte_values<Pixel>(pattern_size.area(), 2);
      const auto mask = make_random_values<uint8_t>(is_masked ? pattern.size() : 0, 0, 2, 3);
      const TemplateSearch<Pixel> search{image, image_size, pattern, pattern_size, mask};
      const auto expected = compute_reference_errors(search);
      for_each_isa([&] {
        std::vector<float> errors(expected.size());
        const float bound = match_template(search, errors);
        double max_difference = 0;
        for (size_t i = 0; i < errors.size(); ++i) {
          max_difference = std::max(max_difference, std::abs(errors[i] - expected[i]));
        }
        // Exact sums are still rounded to float: three roundings of values below 2^14.
        CHECK(max_difference <= std::max(bound, 0.003f));
      });
    }
  }
}

TEST_CASE_TEMPLATE("match: locate returns every copy, best first", Pixel, uint8_t, float) {
  auto image = make_byte_values<Pixel>(60 * 300, 1);
  const auto pattern = make_byte_values<Pixel>(18 * 20, 2);
  for (size_t i = 0; i < pattern.size(); ++i) {
    image[(42 + i / 20) * 300 + 280 + i % 20] = pattern[i];
    image[(3 + i / 20) * 300 + 7 + i % 20] = std::max<Pixel>(pattern[i], 9);
  }
  const TemplateSearch<Pixel> search{image, {60, 300}, pattern, {18, 20}, {}};
  for_each_isa([&] {
    const auto offsets = locate(search, std::nullopt, 10);
    REQUIRE(offsets.size() == 2);
    CHECK((offsets[0].top == 42 && offsets[0].left == 280));
    CHECK((offsets[1].top == 3 && offsets[1].left == 7));
    CHECK(locate(search, 0.0f, 10).size() == 1);
  });
}

TEST_CASE("match: split_crops requires the sizes to cover the pixels") {
  const std::vector<uint8_t> pixels(10);
  CHECK(split_crops(pixels, std::vector<int32_t>{2, 3, 0, 5, 4, 1})[2].pixels == &pixels[6]);
  for (const std::vector<int32_t>& sizes : {std::vector{3, 3}, {3, 4}, {-2, -5}}) {
    CHECK_THROWS_AS(split_crops(pixels, sizes), std::invalid_argument);
  }
}

TEST_CASE("match: a crop's statistics and canvas") {
  std::vector<uint8_t> pixels(16, 200);
  pixels[5] = pixels[6] = pixels[9] = pixels[10] = 40;
  const Crop crop{pixels.data(), 4, 4};
  const CropStatistics statistics = measure_crop(crop);
  CHECK(statistics.mean == 160);
  CHECK(statistics.variance == 4800);
  CHECK(statistics.dark_value == 40);
  CHECK(statistics.light_value == 200);
  CHECK(statistics.border_mean == 200);

  std::vector<float> canvas(16);
  draw_on_canvas(crop, {4, 1.0f, false, false, 200, std::nullopt, 160}, canvas.data());
  for (size_t i = 0; i < 16; ++i) CHECK(canvas[i] == doctest::Approx(pixels[i] == 40));
}

TEST_CASE("match: a vertical edge has a single gradient direction") {
  std::vector<float> canvas(kStrokeCanvasSide * kStrokeCanvasSide);
  for (size_t i = 0; i < canvas.size(); ++i) canvas[i] = i % kStrokeCanvasSide >= 12;
  for_each_isa([&] {
    std::vector<float> features(kStrokeFeatureCount);
    compute_stroke_directions(canvas, features);
    // The layout is [zone row][direction][zone column], and direction 0 is rightward.
    const auto get_central_feature = [&](size_t direction) {
      return features[(2 * kStrokeDirectionCount + direction) * kStrokeZoneCount + 2];
    };
    for (size_t direction = 1; direction < kStrokeDirectionCount; ++direction) {
      CHECK(get_central_feature(direction) < 0.05f * get_central_feature(0));
    }
  });
}

}  // namespace
}  // namespace ocrfast::match
