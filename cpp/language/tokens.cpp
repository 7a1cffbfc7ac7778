#include "language/tokens.h"

#include <algorithm>

#include "core/cancellation.h"

namespace ocrfast::language {

namespace {

constexpr size_t kTokensPerCancellationCheck = 256;

}  // namespace

std::vector<Token> tokenize(TextView text) {
  const auto is_word_char = [&](size_t index) {
    return index < text.size() && (is_alphanumeric(text[index]) || text[index] == kGap);
  };
  std::vector<Token> tokens;
  for (size_t begin = 0, end; begin < text.size(); begin = end) {
    const char32_t c = text[begin];
    end = begin + 1;
    if (is_word_char(begin)) {
      if (tokens.size() % kTokensPerCancellationCheck == 0) throw_if_cancelled();
      while (is_word_char(end) || (is_word_char(end + 1) && is_apostrophe(text[end]))) ++end;
      const bool is_number = std::all_of(text.begin() + begin, text.begin() + end, is_digit);
      tokens.push_back({begin, end, is_number ? kNumber : kFirstWord});
    } else if (c == U'◊' || c == U'…') {
      tokens.push_back({begin, end, kUnknown});
    } else if (c != U' ' && kPunctuation.find(c) != TextView::npos) {
      tokens.push_back({begin, end, get_punctuation_id(c)});
    }
  }
  return tokens;
}

}  // namespace ocrfast::language
