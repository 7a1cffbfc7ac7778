#include "language/corpus.h"

#include <algorithm>

#include "core/cancellation.h"
#include "lexicon/lexicon.h"

namespace ocrfast::language {

void Corpus::add_text(TextView text) {
  stream.push_back(get_punctuation_id(U'.'));
  size_t previous_end = 0;
  for (const Token& token : tokenize(text)) {
    throw_if_cancelled();
    const TextView word = token.get_text(text);
    const bool is_mid_sentence =
        !ends_sentence(stream.back()) &&
        std::none_of(text.begin() + previous_end, text.begin() + token.begin, is_line_break);
    previous_end = token.end;
    if (!token.is_word()) {
      stream.push_back(token.kind);
    } else if (std::any_of(word.begin(), word.end(), is_digit)) {
      stream.push_back(kNumber);
    } else if (has_gap(word) || word.size() > lexicon::kMaxWordLength) {
      stream.push_back(kUnknown);
    } else {
      const auto [entry, is_new] =
          word_indices_.try_emplace(fold_text(word), static_cast<TokenId>(words.size()));
      if (is_new) {
        words.push_back(entry->first);
        mid_sentence_counts.push_back(0);
        capitalized_counts.push_back(0);
      }
      mid_sentence_counts[entry->second] += is_mid_sentence;
      capitalized_counts[entry->second] += is_mid_sentence && is_upper(word[0]);
      stream.push_back(kFirstWord + entry->second);
    }
  }
}

}  // namespace ocrfast::language
