#include "layout/drop_capitals.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

namespace ocrfast::layout {
namespace {

/// Bounds the quadratic search on a page of single letters.
constexpr int kMaxDropCapitalCandidates = 64;

bool is_single_letter(const RecognizedSegment& segment) {
  const TextView letters = strip_punctuation(segment.words[0].text);
  return segment.words.size() == 1 && letters.size() == 1 && is_upper(to_upper(letters[0])) &&
         segment.words[0].text.back() == letters[0];
}

RecognizedSegment* find_first_line(const Box& capital, std::vector<RecognizedSegment>& segments,
                                   const DropCapitalParams& params) {
  RecognizedSegment* first = nullptr;
  int line_count = 0;
  for (RecognizedSegment& line : segments) {
    if (line.words.empty()) continue;
    const float height = line.text_height();
    const float gap = static_cast<float>(line.left() - capital.right) / height;
    const float capital_height = static_cast<float>(capital.height()) / height;
    const Box& word = line.words[0].box;
    const int y = (word.top + word.bottom) / 2;
    if (gap > -params.max_overlap && gap < params.max_gap && capital_height > params.min_height &&
        capital_height < params.max_height && y > capital.top && y < capital.bottom) {
      ++line_count;
      if (!first || line.top < first->top) first = &line;
    }
  }
  if (line_count < 2) return nullptr;
  const Word& word = first->words[0];
  const float top_distance = static_cast<float>(std::abs(word.box.top - capital.top));
  // A capitalized word does not continue a capital, as beside the letter of an avatar or index.
  const bool is_capitalized =
      word.text.size() > 1 && is_upper(word.text[0]) && is_lower(word.text[1]);
  return first->words.size() >= params.min_word_count && !is_capitalized &&
                 !is_digit(word.text[0]) &&
                 top_distance < params.top_tolerance * first->text_height()
             ? first
             : nullptr;
}

void prepend_capital(Word capital, RecognizedSegment& line,
                     const std::function<bool(TextView)>& is_word) {
  capital.text.back() = to_upper(capital.text.back());
  Word& word = line.words[0];
  const TextView rest = strip_punctuation(word.text);
  const bool can_stand_alone = TextView(U"AIO").find(capital.text.back()) != TextView::npos;
  if (can_stand_alone && is_word(rest) && !is_word(capital.text.back() + Text(rest))) {
    line.words.insert(line.words.begin(), std::move(capital));
    return;
  }
  // The lexicon has corrected a fragment, so the uncorrected text is more reliable.
  if (word.raw_text.size() == word.text.size()) word.text = word.raw_text;
  word.text.insert(0, capital.text);
  word.characters.insert(word.characters.begin(), capital.characters.begin(),
                         capital.characters.end());
  word.box.include(capital.box);
  word.confidence *= capital.confidence;
  word.raw_text.clear(), word.alternatives.clear(), word.polygon.reset();
}

}  // namespace

void attach_drop_capitals(std::vector<RecognizedSegment>& segments,
                          const std::function<bool(TextView)>& is_word,
                          const DropCapitalParams& params) {
  std::vector<RecognizedSegment*> candidates;
  for (RecognizedSegment& segment : segments)
    if (is_single_letter(segment)) candidates.push_back(&segment);
  std::ranges::stable_sort(candidates, std::greater{}, [](const RecognizedSegment* each) {
    return each->words[0].box.height();
  });
  candidates.resize(std::min<size_t>(candidates.size(), kMaxDropCapitalCandidates));
  for (RecognizedSegment* capital : candidates) {
    if (RecognizedSegment* line = find_first_line(capital->words[0].box, segments, params)) {
      prepend_capital(std::move(capital->words[0]), *line, is_word);
      capital->words.clear();
    }
  }
  std::erase_if(segments, [](const RecognizedSegment& segment) { return segment.words.empty(); });
}

}  // namespace ocrfast::layout
