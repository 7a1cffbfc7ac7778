#include "recognize/postprocessing.h"

#include <algorithm>
#include <utility>

#include "core/glyph_extents.h"
#include "core/statistics.h"
#include "core/unicode.h"

namespace ocrfast::recognize {
namespace {

/// Returns the pitch between character `index` and the previous one, or 0 unless both are digits.
float get_digit_pitch(const Word& word, size_t index) {
  if (!is_digit(word.text[index - 1]) || !is_digit(word.text[index])) return 0;
  return word.characters[index].frame - word.characters[index - 1].frame;
}

Word slice_word(const Word& word, size_t begin, size_t end) {
  Word slice;
  slice.text = word.text.substr(begin, end - begin);
  slice.characters.assign(word.characters.begin() + begin, word.characters.begin() + end);
  for (const Character& character : slice.characters) slice.confidence *= character.confidence;
  return slice;
}

}  // namespace

bool suppress_leaders(std::span<const Word> words, int min_leader_frames,
                      decode::Lattice& lattice) {
  bool is_changed = false, run_has_dots = false;
  int run_begin = 0;
  const auto finish_run = [&](int run_end) {
    if (run_has_dots && run_end - run_begin >= min_leader_frames) {
      for (int frame = run_begin; frame < run_end; ++frame) lattice.force_blank(frame);
      is_changed = true;
    }
    run_has_dots = false;
  };
  for (const Word& word : words) {
    for (size_t i = 0; i < word.text.size(); ++i) {
      if (has_glyph_property(word.text[i], &ScriptGlyphs::leader)) {
        run_has_dots = true;
        continue;
      }
      const auto frame = static_cast<int>(word.characters[i].frame + 0.5f);
      finish_run(frame);
      run_begin = frame + 1;
    }
  }
  finish_run(lattice.frame_count());
  return is_changed;
}

void split_numbers(const NumberSplittingParams& params, std::vector<Word>& words) {
  std::vector<float> pitches;
  for (const Word& word : words) {
    for (size_t i = 1; i < word.text.size(); ++i) {
      if (const float pitch = get_digit_pitch(word, i); pitch > 0) pitches.push_back(pitch);
    }
  }
  if (pitches.size() < 2) return;
  const float typical_pitch = compute_quantile(pitches, params.typical_pitch_quantile);
  const float max_pitch = std::max(params.min_split_pitch, params.min_pitch_ratio * typical_pitch);
  std::vector<Word> numbers;
  for (Word& word : words) {
    size_t begin = 0;
    for (size_t i = 1; i < word.text.size(); ++i) {
      if (get_digit_pitch(word, i) <= max_pitch) continue;
      numbers.push_back(slice_word(word, begin, i));
      begin = i;
    }
    numbers.push_back(begin ? slice_word(word, begin, word.text.size()) : std::move(word));
  }
  words = std::move(numbers);
}

void lowercase_small_capitals(const SmallCapitalsParams& params, std::span<Word> words) {
  constexpr char32_t kLastAscii = 127;
  ptrdiff_t lowercase_count = 0;
  for (const Word& word : words) lowercase_count += std::ranges::count_if(word.text, is_lower);
  if (lowercase_count < params.min_lowercase_count) return;
  for (Word& word : words) {
    const auto initial = std::ranges::find_if(word.text, is_upper);
    // An accent would make the initial taller than the other capitals.
    if (initial == word.text.end() || *initial > kLastAscii) continue;
    const size_t initial_index = initial - word.text.begin();
    size_t end = initial_index + 1, capital_count = 0;
    for (; end < word.text.size() && is_letter(word.text[end]); ++end) {
      capital_count += is_upper(word.text[end]);
    }
    if (capital_count < params.min_capital_count || 2 * capital_count < end - initial_index) {
      continue;
    }
    std::vector<float> tops, bottoms;
    for (size_t i = initial_index + 1; i < end; ++i) {
      tops.push_back(static_cast<float>(word.characters[i].box.top));
      bottoms.push_back(static_cast<float>(word.characters[i].box.bottom));
    }
    const float top = compute_quantile(tops, params.top_quantile);
    const float height = compute_quantile(bottoms, params.baseline_quantile) - top;
    const float excess = top - static_cast<float>(word.characters[initial_index].box.top);
    if (excess < std::max(params.min_initial_excess * height, params.min_initial_excess_pixels)) {
      continue;
    }
    for (size_t i = initial_index + 1; i < end; ++i) word.text[i] = to_lower(word.text[i]);
  }
}

}  // namespace ocrfast::recognize
