// Recognizes monospaced text, and measures the cells of its characters.
#pragma once

#include <optional>
#include <span>

#include "layout/page_words.h"

namespace ocrfast::layout {

struct CharacterGridParams {
  /// Fewer characters do not show whether text is monospaced.
  int min_character_count = 8;
  /// The fit uses about this many characters at most.
  int max_sample_count = 400;
  /// In monospaced text, the advance beside a narrow letter is at least this fraction of the mean.
  float min_narrow_advance = 0.86f;
  /// The pitch is searched within this fraction of the mean advance.
  float pitch_range = 0.05f;
  /// The centers of n characters lie on a grid if the length of their mean phase vector exceeds
  /// `min_coherence` + `chance_coherence` / sqrt(n).
  float min_coherence = 0.45f, chance_coherence = 1.2f;
};

/// In pixels. The center of the character in column i is at `origin` + i * `pitch`.
struct CharacterGrid {
  float pitch, origin;

  float to_column(float x) const { return (x - origin) / pitch; }
};

/// Returns the grid of the words at `indices`, if most of them are monospaced.
std::optional<CharacterGrid> fit_character_grid(const PageWords& page, std::span<const int> indices,
                                                const CharacterGridParams& params = {});

/// Returns whether the characters of the words at `indices` lie on `grid`.
bool is_on_grid(const PageWords& page, std::span<const int> indices, const CharacterGrid& grid,
                const CharacterGridParams& params = {});

}  // namespace ocrfast::layout
