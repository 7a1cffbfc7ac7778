// Training texts as one stream of token ids.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "language/tokens.h"

namespace ocrfast::language {

/// Words are case-folded, and their ids follow the order of first occurrence.
struct Corpus {
  /// Appends a sentence boundary and then the tokens of `text`.
  void add_text(TextView text);

  std::vector<TokenId> stream;
  std::vector<Text> words;
  /// Per word: its occurrences that start neither a sentence nor a line, and how many of those are
  /// capitalized.
  std::vector<uint32_t> mid_sentence_counts, capitalized_counts;

 private:
  std::unordered_map<Text, TokenId> word_indices_;
};

}  // namespace ocrfast::language
