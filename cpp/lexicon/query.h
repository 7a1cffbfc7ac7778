// The query of a lexicon search, and the scalar edit distance.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/unicode.h"

namespace ocrfast::lexicon {

/// A word in which each position accepts a set of folded characters. An empty set accepts any.
class Query {
 public:
  void add_position(TextView choices) {
    for (char32_t c : choices) characters_.push_back(fold_char(c));
    end_offsets_.push_back(static_cast<uint32_t>(characters_.size()));
  }
  void add_position(char32_t character) { add_position(TextView(&character, 1)); }
  void add_wildcard() { add_position(TextView()); }

  size_t size() const { return end_offsets_.size(); }
  TextView choices(size_t position) const {
    const size_t begin = position ? end_offsets_[position - 1] : 0;
    return TextView(characters_).substr(begin, end_offsets_[position] - begin);
  }
  bool accepts(size_t position, char32_t character) const {
    const TextView set = choices(position);
    return set.empty() || set.find(fold_char(character)) != TextView::npos;
  }

 private:
  Text characters_;
  std::vector<uint32_t> end_offsets_;
};

/// Returns the optimal string alignment distance between a query of `query_size` positions and
/// `word`, or some value above `max_edits` if the distance exceeds it. `accepts(position,
/// character)` compares the two.
template <class Accepts>
int count_edits(size_t query_size, TextView word, int max_edits, Accepts accepts) {
  const size_t width = query_size + 1;
  thread_local std::vector<int> rows;
  rows.resize(3 * width);
  int *second_previous = rows.data(), *previous = second_previous + width, *row = previous + width;
  for (size_t j = 0; j < width; ++j) row[j] = static_cast<int>(j);
  for (size_t i = 0; i < word.size(); ++i) {
    std::swap(second_previous, previous);
    std::swap(previous, row);
    int row_min = row[0] = static_cast<int>(i + 1);
    for (size_t j = 0; j < query_size; ++j) {
      int edits = std::min({previous[j] + !accepts(j, word[i]), previous[j + 1] + 1, row[j] + 1});
      if (i && j && accepts(j, word[i - 1]) && accepts(j - 1, word[i])) {
        edits = std::min(edits, second_previous[j - 1] + 1);
      }
      row_min = std::min(row_min, row[j + 1] = edits);
    }
    if (row_min > max_edits) return row_min;
  }
  return row[query_size];
}

}  // namespace ocrfast::lexicon
