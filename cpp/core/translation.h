// Moves results from the coordinates of a crop to those of its image.
#pragma once

#include <span>

#include "core/page.h"
#include "core/words.h"

namespace ocrfast {

void translate_words(std::span<Word> words, int x_offset, int y_offset);

/// Moves everything except `Line::regions`, which are not in the coordinates of the input image.
void translate_page(Page& page, int x_offset, int y_offset);

}  // namespace ocrfast
