#include "layout/document.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <iterator>
#include <limits>
#include <optional>
#include <utility>

#include "layout/text_properties.h"

namespace ocrfast::layout {
namespace {

/// Consecutive lines of one block and direction.
struct LineBlock {
  std::vector<BoxIndices> lines;
  BoxIndices words;
  bool is_upright;
  bool is_code = false;
};

std::vector<LineBlock> collect_blocks(const PageWords& page) {
  std::vector<LineBlock> blocks;
  const std::vector<Line>& lines = page.page.lines;
  for (size_t i = 0; i < lines.size(); ++i) {
    const bool is_upright = page.is_upright(lines[i]);
    if (i == 0 || lines[i].block_index != lines[i - 1].block_index ||
        is_upright != blocks.back().is_upright) {
      blocks.push_back({{}, {}, is_upright});
    }
    blocks.back().lines.push_back(page.lines[i]);
    append_indices(blocks.back().words, page.lines[i]);
  }
  return blocks;
}

bool has_code_punctuation(TextView line) {
  if (line.find_first_of(U"{}[]=<>_#\\|`") != TextView::npos || line.starts_with(U"$ ") ||
      line.find(U" --") != TextView::npos || line.ends_with(U';')) {
    return true;
  }
  const size_t parenthesis = line.find(U'('), colon = line.find(U':');
  const bool is_call =
      parenthesis != TextView::npos && parenthesis > 0 && line[parenthesis - 1] != U' ';
  const bool is_key = colon != TextView::npos && !is_upper(line[0]) && !is_digit(line[0]) &&
                      (colon + 1 == line.size() || colon < line.find(U' ', 2));
  return is_call || is_key;
}

bool is_code(const PageWords& page, std::span<const BoxIndices> lines,
             const DocumentParams& params) {
  const auto count = std::ranges::count_if(lines, [&](const BoxIndices& line) {
    return has_code_punctuation(make_phrase(page, line).text);
  });
  return static_cast<float>(count) >=
         params.min_code_line_fraction * static_cast<float>(lines.size());
}

/// Code is monospaced and has its punctuation. It extends over the adjacent blocks on its grid,
/// which are its other paragraphs.
void mark_code_blocks(const PageWords& page, std::vector<LineBlock>& blocks,
                      const DocumentParams& params) {
  for (auto block = blocks.begin(); block != blocks.end(); ++block) {
    if (!block->is_upright || block->is_code || !is_code(page, block->lines, params)) continue;
    const std::optional<CharacterGrid> grid =
        fit_character_grid(page, block->words, params.code.grid);
    if (!grid) continue;
    const auto is_same_font = [&](const LineBlock& other) {
      if (!other.is_upright || other.is_code) return false;
      const std::optional<CharacterGrid> own =
          fit_character_grid(page, other.words, params.code.grid);
      return own ? std::abs(own->pitch / grid->pitch - 1) < params.code.grid.pitch_range
                 : is_on_grid(page, other.words, *grid, params.code.grid);
    };
    auto first = block, end = block + 1;
    while (first != blocks.begin() && is_same_font(first[-1])) --first;
    while (end != blocks.end() && is_same_font(*end)) ++end;
    std::vector<BoxIndices> lines;
    for (auto each = first; each != end; ++each)
      lines.insert(lines.end(), each->lines.begin(), each->lines.end());
    // On a typewritten page, prose has the same font.
    if (is_code(page, lines, params))
      std::for_each(first, end, [](LineBlock& each) { each.is_code = true; });
    block = end - 1;
  }
}

class DocumentBuilder {
 public:
  DocumentBuilder(const PageWords& page, const DocumentParams& params)
      : page_(page), params_(params), table_indices_(page.words.size(), kNoTable) {}

  std::vector<DocumentElement> build() && {
    std::vector<LineBlock> blocks = collect_blocks(page_);
    mark_code_blocks(page_, blocks, params_);
    find_tables_outside_code(blocks);
    BoxIndices body = page_.upright_indices;
    std::erase_if(body, [&](int i) { return table_indices_[i] != kNoTable; });
    if (std::ssize(body) <= params_.max_heading_word_count) body = page_.upright_indices;
    if (!body.empty()) body_height_ = compute_text_height(page_.boxes, body);
    for (size_t i = 0; i < blocks.size(); ++i) {
      if (blocks[i].is_code) {
        BoxIndices words = blocks[i].words;
        while (i + 1 < blocks.size() && blocks[i + 1].is_code)
          append_indices(words, blocks[++i].words);
        append({ElementKind::kCode, align_words(page_, words, params_.code)});
      } else if (blocks[i].is_upright) {
        append_block(blocks[i].lines);
      } else {
        append({ElementKind::kParagraph});
        for (const BoxIndices& line : blocks[i].lines)
          elements_.back().lines.push_back(make_phrase(page_, line).text);
      }
    }
    assign_heading_levels();
    return std::move(elements_);
  }

 private:
  static constexpr int kNoTable = -1;

  void find_tables_outside_code(const std::vector<LineBlock>& blocks) {
    std::vector<bool> is_code_word(page_.words.size());
    for (const LineBlock& block : blocks)
      for (int i : block.words) is_code_word[i] = block.is_code;
    for (Table& table : find_tables(page_, params_.tables)) {
      BoxIndices words;
      for (const TableCell& cell : table.cells) append_indices(words, cell.word_indices);
      if (std::ranges::any_of(words, [&](int i) { return is_code_word[i]; })) continue;
      for (int i : words) table_indices_[i] = static_cast<int>(tables_.size());
      tables_.push_back(std::move(table));
    }
  }

  void append(DocumentElement element, float size = 0) {
    if (element.kind != ElementKind::kListItem) list_indents_.clear();
    elements_.push_back(std::move(element));
    sizes_.push_back(size);
  }

  /// A table takes the position of its first word.
  void append_block(const std::vector<BoxIndices>& lines) {
    std::vector<BoxIndices> pending;
    const auto flush = [&] {
      for (const Paragraph& paragraph : split_paragraphs(page_, pending, params_.paragraphs))
        append_paragraph(paragraph);
      pending.clear();
    };
    for (const BoxIndices& line : lines) {
      BoxIndices rest;
      for (int i : line) {
        if (table_indices_[i] == kNoTable) {
          rest.push_back(i);
        } else if (Table& table = tables_[table_indices_[i]]; !table.cells.empty()) {
          flush();
          append({.kind = ElementKind::kTable, .table = std::exchange(table, {})});
        }
      }
      if (std::ranges::any_of(rest, [&](int i) { return !is_leader(page_.words[i]->text); }))
        pending.push_back(std::move(rest));
    }
    flush();
  }

  void append_paragraph(const Paragraph& paragraph) {
    DocumentElement element{ElementKind::kParagraph};
    BoxIndices words;
    int word_count = 0;
    for (const Phrase& line : paragraph.lines) {
      element.lines.push_back(line.text);
      append_indices(words, line.word_indices);
      word_count += line.box.word_count;
    }
    const float size = compute_text_height(page_.boxes, words) / body_height_;
    const float top = paragraph.lines[0].box.top;
    const bool starts_column = top < std::exchange(last_top_, paragraph.lines.back().box.top);
    if (is_heading(paragraph, word_count, size)) {
      element.kind = ElementKind::kHeading;
    } else if (paragraph.has_marker) {
      convert_to_list_item(element, paragraph.lines[0]);
    } else if (continues_last_element(element, size, starts_column)) {
      std::ranges::move(element.lines, std::back_inserter(elements_.back().lines));
      return;
    }
    if (element.kind != ElementKind::kHeading && element.lines.size() > 1) promote_plain_heading();
    append(std::move(element), size);
  }

  bool is_heading(const Paragraph& paragraph, int word_count, float size) const {
    const Phrase& first = paragraph.lines[0];
    const Text& first_word = page_.words[first.word_indices[0]]->text;
    if (word_count == 0 || word_count > params_.max_heading_word_count || first.text.size() < 2 ||
        std::ssize(paragraph.lines) > params_.max_heading_line_count || is_lower(first_word[0]) ||
        is_bullet(first_word) || page_.words[first.word_indices[0]]->follows_bullet) {
      return false;
    }
    const bool is_short = word_count <= params_.max_plain_heading_word_count;
    const char32_t last = paragraph.lines.back().text.back();
    if (size >= params_.min_heading_size) return is_short || last != U'.';
    return is_section_number(first_word) && is_short && is_letter(last) &&
           first.word_indices.size() > 1 && is_upper(page_.words[first.word_indices[1]]->text[0]);
  }

  void convert_to_list_item(DocumentElement& element, const Phrase& first_line) {
    // The text after the marker is compared, since not every marker is a word.
    const bool is_marker_a_word = !page_.words[first_line.word_indices[0]]->follows_bullet;
    const float left = page_.boxes[first_line.word_indices[is_marker_a_word]].left;
    const float min_indent = params_.min_list_indent * body_height_;
    while (!list_indents_.empty() && left < list_indents_.back() - min_indent)
      list_indents_.pop_back();
    if (list_indents_.empty() || left > list_indents_.back() + min_indent)
      list_indents_.push_back(left);
    element.kind = ElementKind::kListItem;
    element.level = static_cast<int>(list_indents_.size());
    element.marker = is_marker_a_word ? page_.words[first_line.word_indices[0]]->text : U"•";
    if (!is_marker_a_word) return;
    element.lines[0] = make_phrase(page_, std::span(first_line.word_indices).subspan(1)).text;
  }

  /// Whether a sentence continues from the previous block, such as from the previous column.
  bool continues_last_element(const DocumentElement& element, float size,
                              bool starts_column) const {
    if (elements_.empty() || elements_.back().lines.empty()) return false;
    const DocumentElement& last = elements_.back();
    const auto [smaller, larger] = std::minmax({size, sizes_.back()});
    const bool is_unfinished =
        starts_column && element.lines.size() > 1 && is_lower(last.lines.back().back());
    return last.kind != ElementKind::kHeading && (is_lower(element.lines[0][0]) || is_unfinished) &&
           larger < params_.paragraphs.max_size_ratio * smaller &&
           !ends_sentence(last.lines.back()) &&
           (last.lines.size() > 1 || ends_with_hyphen(last.lines.back()));
  }

  /// Makes the last element a heading if it is a short line without the punctuation of a sentence.
  void promote_plain_heading() {
    if (elements_.empty()) return;
    DocumentElement& last = elements_.back();
    if (last.kind != ElementKind::kParagraph || last.lines.size() != 1) return;
    const Text& text = last.lines[0];
    // The last of several short lines is part of an address or a menu.
    const DocumentElement* before = elements_.size() > 1 ? &last - 1 : nullptr;
    if (before && before->kind == ElementKind::kParagraph && before->lines.size() == 1 &&
        is_letter(before->lines[0].back())) {
      return;
    }
    if (sizes_.back() * params_.min_level_ratio >= 1 && !is_lower(text[0]) &&
        is_letter(text.back()) && !is_unspaced(text.back()) &&
        std::ranges::count(text, U' ') < params_.max_plain_heading_word_count) {
      last.kind = ElementKind::kHeading;
    }
  }

  void assign_heading_levels() {
    std::vector<size_t> headings;
    for (size_t i = 0; i < elements_.size(); ++i)
      if (elements_[i].kind == ElementKind::kHeading) headings.push_back(i);
    std::ranges::stable_sort(headings, std::greater{}, [&](size_t i) { return sizes_[i]; });
    int level = 0;
    float level_size = 0;
    for (size_t i : headings) {
      if (level == 0 || sizes_[i] * params_.min_level_ratio < level_size)
        ++level, level_size = sizes_[i];
      // A page without a title is probably not the first, so its headings are of sections.
      level = std::max(level, 1 + (sizes_[i] < params_.min_heading_size));
      elements_[i].level = std::min(level, params_.max_heading_level);
    }
  }

  const PageWords& page_;
  const DocumentParams& params_;
  float body_height_ = 1;
  float last_top_ = -std::numeric_limits<float>::infinity();  ///< Of the previous line.
  std::vector<Table> tables_;                                 ///< Emptied when they are appended.
  std::vector<int> table_indices_;                            ///< One per word.
  std::vector<DocumentElement> elements_;
  std::vector<float> sizes_;         ///< One per element; 0 for code, tables and vertical text.
  std::vector<float> list_indents_;  ///< The x of the text of the open lists.
};

}  // namespace

std::vector<DocumentElement> analyze_document(const PageWords& page, const DocumentParams& params) {
  return DocumentBuilder(page, params).build();
}

}  // namespace ocrfast::layout
