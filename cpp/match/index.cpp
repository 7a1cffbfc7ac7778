#include "match/index.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/cancellation.h"
#include "match/top_k_selector.h"
#include "simd/isa.h"

namespace ocrfast::match {
namespace {

constexpr size_t kBatchSize = 192;                  // Queries per pass over the set.
constexpr size_t kMaxBruteForceSize = 32;           // Up to this size, brute force is faster.
constexpr size_t kCopyBlockSize = size_t{1} << 20;  // Values between checks for cancellation.

void validate_values(std::span<const float> values, size_t dimensions, const std::string& name) {
  const float limit =
      std::sqrt(std::numeric_limits<float>::max() / static_cast<float>(dimensions)) / 4;
  int has_invalid_value = 0;
  for (const float value : values) has_invalid_value |= !(std::abs(value) <= limit);
  if (!has_invalid_value) return;
  const bool is_finite =
      std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
  throw std::invalid_argument(
      name + (is_finite ? " contain values so large that their squared distances overflow float32"
                        : " contain NaN or infinity"));
}

/// Validates `rows`, and copies them with the padding that the distance kernels read.
template <class T>
simd::Buffer<T> validate_and_copy(std::span<const T> rows, size_t dimensions,
                                  const std::string& name) {
  constexpr size_t kMargin = 64 / sizeof(T);
  simd::Buffer<T> copy(rows.size() + kMargin);
  for (size_t i = 0; i < kMargin; ++i) copy[copy.size() - 1 - i] = 0;
  for (size_t first = 0; first < rows.size(); first += kCopyBlockSize) {
    if (first > 0) throw_if_cancelled();
    const auto block = rows.subspan(first, std::min(kCopyBlockSize, rows.size() - first));
    std::ranges::copy(block, &copy[first]);
    if constexpr (std::is_floating_point_v<T>) validate_values(block, dimensions, name);
  }
  return copy;
}

/// Packs a distance and an id into one integer, which sorts by distance and then by id. Both
/// always fit: a float needs 31 bits, and a uint8 distance times the set's size is below 2^16
/// times its number of bytes.
template <class T>
class KeyCodec {
 public:
  using Distance = typename Index<T>::Distance;

  explicit KeyCodec(size_t size) : id_bits_(static_cast<int>(std::bit_width(size))) {}

  uint64_t encode(double distance, uint32_t id) const {
    return uint64_t{std::bit_cast<Bits>(static_cast<Distance>(distance))} << id_bits_ | id;
  }
  Distance get_distance(uint64_t key) const {
    return std::bit_cast<Distance>(static_cast<Bits>(key >> id_bits_));
  }
  int64_t get_id(uint64_t key) const {
    return static_cast<int64_t>(key % (uint64_t{1} << id_bits_));
  }

 private:
  using Bits = std::conditional_t<std::is_integral_v<T>, uint64_t, uint32_t>;
  int id_bits_;
};

/// The queries of a batch that use the same sketch.
struct QueryGroup {
  const Sketch& sketch;
  std::vector<uint32_t> query_indices{};
  simd::Buffer<uint8_t> codes{};
  std::vector<Sketch::Query> queries{};

  template <class T>
  void add(std::span<const T> rows, uint32_t first, uint32_t count) {
    const size_t previous_count = query_indices.size();
    for (uint32_t i = 0; i < count; ++i) query_indices.push_back(first + i);
    codes.resize(query_indices.size() * sketch.code_size());
    queries.resize(query_indices.size());
    sketch.encode(rows, &codes[previous_count * sketch.code_size()], &queries[previous_count]);
  }

  void remove(size_t group_index) {
    query_indices.erase(query_indices.begin() + group_index);
    queries.erase(queries.begin() + group_index);
    const auto code = codes.begin() + group_index * sketch.code_size();
    codes.erase(code, code + sketch.code_size());
  }
};

template <class T>
class BatchSearch {
 public:
  BatchSearch(const Index<T>& index, std::span<const T> queries, size_t k)
      : index_(index),
        codec_(index.size()),
        queries_(validate_and_copy(queries, index.dimensions(), "queries")),
        count_(static_cast<uint32_t>(queries.size() / index.dimensions())),
        pairs_(count_ * std::min(Sketch::kBlockSize,
                                 simd::round_up<size_t>(index.size(), simd::kPanelWidth))),
        distances_(pairs_.size()),
        selector_buffer_(count_ * TopKSelector::get_buffer_size(k)),
        candidate_counts_(count_) {
    selectors_.reserve(count_);
    for (size_t i = 0; i < count_; ++i)
      selectors_.emplace_back(k, &selector_buffer_[i * TopKSelector::get_buffer_size(k)]);
  }

  void search_brute_force() {
    size_t count = 0;
    for (uint32_t vector = 0; vector < index_.size(); ++vector) {
      for (uint32_t query = 0; query < count_; ++query) pairs_[count++] = {query, vector};
    }
    compute_distances(count);
  }

  void search_with_sketches(const Sketch& coarse_sketch, const Sketch& fine_sketch) {
    QueryGroup coarse{coarse_sketch}, fine{fine_sketch};
    (coarse_sketch.empty() ? fine : coarse).add(get_queries(0, count_), 0, count_);
    const size_t end = simd::round_up<size_t>(index_.size(), simd::kPanelWidth);
    // The first steps are short, because thresholds are updated only between steps.
    for (size_t first = 0, step; first < end; first += step) {
      throw_if_cancelled();
      step =
          std::min(std::clamp<size_t>(first, simd::kPanelWidth, Sketch::kBlockSize), end - first);
      std::ranges::fill(candidate_counts_, 0);
      scan_vectors(coarse, first, step);
      scan_vectors(fine, first, step);
      // A query for which the coarse sketch prunes too little switches to the fine sketch.
      if ((first + step) % (2 * Sketch::kBlockSize) != 0) continue;
      for (size_t group_index = coarse.query_indices.size(); group_index-- > 0;) {
        const uint32_t query = coarse.query_indices[group_index];
        if (candidate_counts_[query] < step / 4) continue;
        coarse.remove(group_index);
        fine.add(get_queries(query, 1), query, 1);
      }
    }
  }

  void write_results(typename Index<T>::Distance* distances, int64_t* ids) {
    for (TopKSelector& selector : selectors_) {
      for (const uint64_t key : selector.get_sorted_keys()) {
        *distances++ = codec_.get_distance(key);
        *ids++ = codec_.get_id(key);
      }
    }
  }

 private:
  std::span<const T> get_queries(size_t first, size_t count) const {
    return {&queries_[first * index_.dimensions()], count * index_.dimensions()};
  }

  int32_t compute_threshold(const QueryGroup& group, size_t group_index) {
    TopKSelector& selector = selectors_[group.query_indices[group_index]];
    selector.update_limit();
    if (selector.limit() == TopKSelector::kNoLimit) return std::numeric_limits<int32_t>::min();
    const auto squared_radius = static_cast<double>(codec_.get_distance(selector.limit()));
    // Ids are scanned in ascending order, so no later vector can win a tie.
    if (squared_radius == 0) return std::numeric_limits<int32_t>::max();
    return group.sketch.compute_threshold(group.queries[group_index], squared_radius);
  }

  void scan_vectors(const QueryGroup& group, size_t first, size_t step) {
    if (group.query_indices.empty()) return;
    thresholds_.resize(group.query_indices.size());
    for (size_t group_index = 0; group_index < thresholds_.size(); ++group_index) {
      thresholds_[group_index] = compute_threshold(group, group_index);
    }
    const size_t candidate_count =
        group.sketch.find_candidates(group.codes.data(), thresholds_, first, step, pairs_.data());
    size_t count = 0;
    for (size_t i = 0; i < candidate_count; ++i) {
      const simd::IndexPair pair{group.query_indices[pairs_[i].query], pairs_[i].vector};
      pairs_[count] = pair;
      count += pair.vector < index_.size();
      ++candidate_counts_[pair.query];
    }
    compute_distances(count);
  }

  /// Computes the distances of the first `count` pairs, and adds each to its query's selector.
  void compute_distances(size_t count) {
    const simd::PairedRows<T> paired{queries_.data(), index_.vectors().data(), index_.dimensions()};
    if constexpr (std::is_integral_v<T>) {
      simd::get_kernels<simd::NeighborKernels>().compute_byte_distances(paired, pairs_.data(),
                                                                        count, distances_.data());
    } else {
      simd::get_kernels<simd::NeighborKernels>().compute_float_distances(paired, pairs_.data(),
                                                                         count, distances_.data());
    }
    for (size_t i = 0; i < count; ++i) {
      selectors_[pairs_[i].query].add(codec_.encode(distances_[i], pairs_[i].vector));
    }
  }

  const Index<T>& index_;
  const KeyCodec<T> codec_;
  simd::Buffer<T> queries_;
  uint32_t count_;
  simd::Buffer<simd::IndexPair> pairs_;
  simd::Buffer<double> distances_;
  simd::Buffer<uint64_t> selector_buffer_;
  std::vector<size_t> candidate_counts_;
  std::vector<int32_t> thresholds_;
  std::vector<TopKSelector> selectors_;
};

}  // namespace

template <class T>
Index<T>::Index(std::span<const T> vectors, size_t dimensions)
    : size_(dimensions ? vectors.size() / dimensions : 0), dimensions_(dimensions) {
  if (size_ == 0) throw std::invalid_argument("vectors is empty");
  if (vectors.size() % dimensions != 0)
    throw std::invalid_argument("vectors has " + std::to_string(vectors.size()) +
                                " elements, expected a multiple of dimensions, " +
                                std::to_string(dimensions));
  if (size_ > std::numeric_limits<int32_t>::max()) {
    throw std::invalid_argument("vectors has " + std::to_string(size_) +
                                " rows, expected fewer than 2^31");
  }
  vectors_ = validate_and_copy(vectors, dimensions, "vectors");
  if (size_ > kMaxBruteForceSize) fine_ = Sketch(this->vectors(), dimensions, std::nullopt);
  if (size_ >= 8 * Sketch::kBlockSize && dimensions >= 128) {
    const size_t axes = std::min<size_t>(std::bit_floor(dimensions) / 4, 128);
    coarse_ = Sketch(this->vectors(), dimensions, axes);
  }
}

template <class T>
void Index<T>::search(std::span<const T> queries, size_t k, std::span<Distance> distances,
                      std::span<int64_t> ids) const {
  if (k < 1 || k > size_) {
    throw std::invalid_argument("k is " + std::to_string(k) + ", but the index holds " +
                                std::to_string(size_) + " vectors; expected 1 to " +
                                std::to_string(size_));
  }
  const size_t count = queries.size() / dimensions_;
  if (queries.size() % dimensions_ != 0 || distances.size() != count * k ||
      ids.size() != count * k) {
    throw std::invalid_argument(
        "queries, distances and ids have " + std::to_string(queries.size()) + ", " +
        std::to_string(distances.size()) + " and " + std::to_string(ids.size()) +
        " elements, expected " + std::to_string(dimensions_) + ", k and k per query");
  }
  for (size_t first = 0; first < count; first += kBatchSize) {
    throw_if_cancelled();
    const size_t batch = std::min(kBatchSize, count - first);
    BatchSearch<T> search(*this, queries.subspan(first * dimensions_, batch * dimensions_), k);
    if (fine_.empty()) {
      search.search_brute_force();
    } else {
      search.search_with_sketches(coarse_, fine_);
    }
    search.write_results(&distances[first * k], &ids[first * k]);
  }
}

template class Index<uint8_t>;
template class Index<float>;

}  // namespace ocrfast::match
