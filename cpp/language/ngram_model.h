// A back-off n-gram model over words or characters.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace ocrfast::language {

/// The quantization step of stored costs, in nats. A cost is a negative log probability.
constexpr float kCostStep = 0.1f;

class NgramModel {
 public:
  static constexpr size_t kMaxOrder = 6;

  /// The sorted n-grams of one order. The unigram table is indexed by token and needs no `tokens`.
  /// The highest order needs neither `backoffs` nor `starts`.
  struct Table {
    std::vector<uint32_t> tokens;
    std::vector<uint8_t> costs, backoffs;
    /// The continuations of n-gram i are entries starts[i] to starts[i + 1] of the next table.
    std::vector<uint32_t> starts;
  };

  /// Per table, 1 + the index of the n-gram that is a suffix of the history, or 0 if there is none.
  using State = std::array<uint32_t, kMaxOrder - 1>;

  /// `tables` starts with the unigrams. Throws std::invalid_argument if they are inconsistent.
  explicit NgramModel(std::vector<Table> tables);

  size_t vocabulary_size() const { return tables_[0].costs.size(); }

  /// Returns the cost of `token` given `state`, and appends the token to `state`.
  /// Requires token < vocabulary_size().
  float score_next(State& state, uint32_t token) const;

 private:
  std::vector<Table> tables_;
};

}  // namespace ocrfast::language
