// A tokenized text with its own word counts.
#pragma once

#include <memory>
#include <vector>

#include "language/tokens.h"
#include "lexicon/lexicon.h"

namespace ocrfast::language {

struct Document {
  /// `source_text` must outlive the document.
  explicit Document(TextView source_text);

  TextView get_token_text(size_t token_index) const { return tokens[token_index].get_text(text); }

  /// Returns the text of the tokens `first` to `last`, inclusive, with their separators.
  TextView get_span_text(size_t first, size_t last) const {
    return text.substr(tokens[first].begin, tokens[last].end - tokens[first].begin);
  }

  /// Returns the text after token `left` and before token `right`.
  TextView get_separator(size_t left, size_t right) const {
    return text.substr(tokens[left].end, tokens[right].begin - tokens[left].end);
  }

  /// Returns the number of occurrences of `word`, ignoring case.
  float count_occurrences(TextView word) const {
    const auto id = vocabulary->find(word);
    return id ? static_cast<float>(vocabulary->count(*id)) : 0;
  }

  /// Whether the token is the first of the text or follows sentence-final punctuation.
  bool starts_sentence(size_t token_index) const {
    return token_index == 0 || ends_sentence(tokens[token_index - 1].kind);
  }
  bool starts_line(size_t token_index) const;

  TextView text;
  std::vector<Token> tokens;
  /// The case-folded words, excluding those with gaps or digits.
  std::unique_ptr<const lexicon::Lexicon> vocabulary;
};

}  // namespace ocrfast::language
