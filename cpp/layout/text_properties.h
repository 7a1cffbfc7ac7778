// What layout analysis needs to know about the text of a word.
#pragma once

#include "core/scripts.h"
#include "core/unicode.h"

namespace ocrfast::layout {

/// Returns the number of terminal columns that the text occupies.
int count_display_columns(TextView text);

/// Returns 0 for a number or symbol, and otherwise 1, or an estimate for Chinese and Japanese.
int count_prose_words(TextView word);

/// True for a value rather than a label: more digits than letters, or a placeholder such as a dash.
bool is_numeric(TextView text);

/// True for a part of a row of dots, as in a table of contents.
bool is_leader(TextView word);

/// True for a bullet.
bool is_bullet(TextView word);

/// True for the number or letter of a list item, such as "1.", "2.3." or "(a)".
bool is_enumerator(TextView word);

/// True for a number with several levels, such as "2.1" or "5.1.3.".
bool is_section_number(TextView word);

/// True if the text ends with a letter and a hyphen.
bool ends_with_hyphen(TextView text);

/// False if either text is empty, or if both facing characters are unspaced.
bool needs_space(TextView before, TextView after);

/// Appends the next word or line to `text`, after a space if it needs one.
void append_text(Text& text, TextView more);

}  // namespace ocrfast::layout
