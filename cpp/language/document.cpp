#include "language/document.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/cancellation.h"

namespace ocrfast::language {

Document::Document(TextView source_text) : text(source_text), tokens(tokenize(source_text)) {
  const Text folded_text = fold_text(text);
  std::unordered_map<TextView, double> word_counts;
  for (const Token& token : tokens) {
    throw_if_cancelled();
    const TextView word = token.get_text(folded_text);
    if (token.is_word() && word.size() <= lexicon::kMaxWordLength && !has_gap(word) &&
        std::none_of(word.begin(), word.end(), is_digit)) {
      ++word_counts[word];
    }
  }
  std::vector<std::pair<TextView, double>> sorted(word_counts.begin(), word_counts.end());
  std::sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) {
    return std::pair(a.first.size(), a.first) < std::pair(b.first.size(), b.first);
  });
  Text joined;
  std::vector<uint32_t> bucket_sizes(sorted.empty() ? 0 : sorted.back().first.size() + 1);
  std::vector<double> counts;
  for (const auto& [word, count] : sorted) {
    joined += word;
    ++bucket_sizes[word.size()];
    counts.push_back(count);
  }
  vocabulary =
      std::make_unique<lexicon::Lexicon>(std::move(joined), bucket_sizes, std::move(counts));
}

bool Document::starts_line(size_t token_index) const {
  return token_index == 0 || std::any_of(text.begin() + tokens[token_index - 1].end,
                                         text.begin() + tokens[token_index].begin, is_line_break);
}

}  // namespace ocrfast::language
