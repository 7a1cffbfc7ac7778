#include "language/ngram_model.h"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

#include "language/size_check.h"

namespace ocrfast::language {

NgramModel::NgramModel(std::vector<Table> tables) : tables_(std::move(tables)) {
  if (tables_.empty() || tables_.size() > kMaxOrder) {
    throw std::invalid_argument("the n-gram order must be from 1 to " + std::to_string(kMaxOrder) +
                                ", not " + std::to_string(tables_.size()));
  }
  if (vocabulary_size() == 0) throw std::invalid_argument("n-gram array 0.costs is empty");
  for (size_t n = 0; n + 1 < tables_.size(); ++n) {
    const Table &table = tables_[n], &next = tables_[n + 1];
    const std::string name = "n-gram array " + std::to_string(n);
    const std::string next_name = "n-gram array " + std::to_string(n + 1);
    check_size(name + ".backoffs", table.backoffs.size(), table.costs.size());
    check_size(name + ".starts", table.starts.size(), table.costs.size() + 1);
    const auto unsorted = std::is_sorted_until(table.starts.begin(), table.starts.end());
    if (unsorted != table.starts.end()) {
      throw std::invalid_argument(name + ".starts is not sorted: " + std::to_string(*unsorted) +
                                  " follows " + std::to_string(unsorted[-1]));
    }
    check_size(next_name + ".costs", next.costs.size(), table.starts.back());
    check_size(next_name + ".tokens", next.tokens.size(), next.costs.size());
  }
}

float NgramModel::score_next(State& state, uint32_t token) const {
  int cost = 0;
  bool is_found = false;
  for (size_t n = tables_.size() - 1; n > 0; --n) {
    uint32_t extended = 0;
    if (const uint32_t context = state[n - 1]) {
      const Table &table = tables_[n - 1], &next = tables_[n];
      const auto begin = next.tokens.begin() + table.starts[context - 1];
      const auto end = next.tokens.begin() + table.starts[context];
      const auto match = std::lower_bound(begin, end, token);
      if (match != end && *match == token) {
        extended = static_cast<uint32_t>(match - next.tokens.begin()) + 1;
      }
      if (!is_found) cost += extended ? next.costs[extended - 1] : table.backoffs[context - 1];
      is_found |= extended != 0;
    }
    if (n + 1 < tables_.size()) state[n] = extended;
  }
  state[0] = token + 1;
  return kCostStep * static_cast<float>(is_found ? cost : cost + tables_[0].costs[token]);
}

}  // namespace ocrfast::language
