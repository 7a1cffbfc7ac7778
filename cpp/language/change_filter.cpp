#include "language/change_filter.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "core/cancellation.h"
#include "language/word_forms.h"
#include "lexicon/token_shapes.h"

namespace ocrfast::language {
namespace {

constexpr size_t kMaxShortWordLength = 3, kMaxAcronymLength = 4;
constexpr size_t kEndingLength = 2;

/// Sums a sequence over windows in constant time.
class WindowSums {
 public:
  void append(double value) { sums_.push_back(sums_.back() + value); }

  /// Returns the sum of the values within `radius` of `index`, except the one at `index`.
  float sum_around(size_t index, size_t radius) const {
    const double before = sums_[index] - sums_[index - std::min(index, radius)];
    const double after = sums_[std::min(index + 1 + radius, sums_.size() - 1)] - sums_[index + 1];
    return static_cast<float>(before + after);
  }

 private:
  std::vector<double> sums_{0};
};

Text fold_alphanumerics(TextView text) {
  Text result = fold_text(text);
  std::erase_if(result, [](char32_t c) { return !is_alphanumeric(c); });
  return result;
}

bool is_ascii_word(TextView word) {
  return std::ranges::all_of(word, [](char32_t c) { return fold_char(c) < 0x80; });
}

/// Whether the change may remove a number. A digit can be a misrecognized letter, but it is only
/// taken for noise in the middle of a word.
bool removes_number(TextView observed, TextView replacement) {
  if (observed == U"1") return replacement != U"I";
  const bool has_outer_digit = is_digit(observed.front()) || is_digit(observed.back());
  if (has_outer_digit)
    return replacement.size() < observed.size() || replacement.find(U' ') != TextView::npos;
  return std::ranges::any_of(observed, is_digit) && replacement.size() < observed.size() &&
         replacement.size() <= kMaxShortWordLength;
}

class ChangeFilter {
 public:
  ChangeFilter(const LanguageModel& model, const Document& document,
               std::span<const DecodedSpan> spans, const ChangeFilterParams& params)
      : lexicon_(model.lexicon()),
        model_(model),
        document_(document),
        spans_(spans),
        params_(params) {
    for (const DecodedSpan& span : spans) {
      const TextView text = get_text(span);
      // The cost of a protected word omits its spelling. It is evidence only by its letters.
      const bool is_foreign_word = !span.can_change && !is_ascii_word(text) && text.size() > 2;
      const bool is_word = is_letter(text[0]) && (span.can_change || is_foreign_word);
      const float foreign_cost =
          params.foreign_word_cost + params.foreign_char_cost * static_cast<float>(text.size());
      const float limit = params.max_word_language_score;
      changeable_counts_.append(span.can_change);
      error_counts_.append(std::clamp(span.log_odds / params.certain_log_odds, 0.0f, 1.0f));
      word_counts_.append(is_word);
      const float score = is_foreign_word ? -limit : foreign_cost - span.cost;
      language_scores_.append(is_word ? std::clamp(score, -limit, limit) : 0);
    }
  }

  bool accepts_change(size_t index) const {
    const DecodedSpan& span = spans_[index];
    const TextView observed = get_text(span);
    if (span.replacement.empty() || span.replacement == observed || span.log_odds <= 0 ||
        removes_number(observed, span.replacement) || is_identifier(index) ||
        is_in_foreign_passage(index)) {
      return false;
    }
    return span.log_odds + params_.bias > compute_context_cost(index) +
                                              compute_plausibility_cost(index) +
                                              compute_replacement_cost(span);
  }

 private:
  TextView get_text(const DecodedSpan& span) const {
    return document_.get_span_text(span.first, span.last);
  }

  float compute_language_score(size_t index, size_t radius) const {
    return language_scores_.sum_around(index, radius) /
           (word_counts_.sum_around(index, radius) + 1);
  }

  bool is_in_foreign_passage(size_t index) const {
    const size_t radius = params_.passage_radius;
    return word_counts_.sum_around(index, radius) >=
               static_cast<float>(params_.min_passage_word_count) &&
           compute_language_score(index, radius) < params_.min_passage_language_score;
  }

  /// Is high where the other words have few errors, or do not fit the model's language.
  float compute_context_cost(size_t index) const {
    const size_t radius = params_.error_window_radius;
    const float error_rate =
        (error_counts_.sum_around(index, radius) +
         params_.prior_span_count * params_.reference_error_rate) /
        (changeable_counts_.sum_around(index, radius) + params_.prior_span_count);
    const float log_rate_ratio = std::log(error_rate / params_.reference_error_rate);
    const float edit_cost = std::max(params_.min_log_rate_ratio - log_rate_ratio, 0.0f) *
                            params_.clean_text_edit_weight *
                            std::max(spans_[index].error_cost - params_.max_shape_error_cost, 0.0f);
    const float language_score = std::min(compute_language_score(index, params_.phrase_radius),
                                          compute_language_score(index, params_.passage_radius));
    return params_.language_weight *
               std::max(params_.typical_language_score - language_score, 0.0f) +
           edit_cost -
           params_.error_rate_weight *
               std::clamp(log_rate_ratio, params_.min_log_rate_ratio, params_.max_log_rate_ratio);
  }

  bool has_uppercase_neighbor(size_t index) const {
    // An index of -1 wraps around and is skipped.
    return std::ranges::any_of(std::array{index - 1, index + 1}, [&](size_t other) {
      return other < spans_.size() &&
             get_letter_case(get_text(spans_[other])) == LetterCase::kUpper;
    });
  }

  /// Whether the span is a name in camel case, a short acronym or code in lowercase text, or a
  /// label such as x1. Almost any such string is valid, and is also close to some word.
  bool is_identifier(size_t index) const {
    const TextView text = get_text(spans_[index]);
    if (lexicon::is_camel_case_compound(lexicon_, text)) return true;
    if (text.size() <= kMaxShortWordLength && is_letter(text.front()) &&
        std::ranges::any_of(text, is_digit)) {
      const bool ends_in_number = is_digit(text.back()) && text.back() != U'0';
      return ends_in_number || !is_function_word(spans_[index].replacement);
    }
    return text.size() <= kMaxAcronymLength && get_letter_case(text) == LetterCase::kUpper &&
           !has_uppercase_neighbor(index) && spans_[index].first == spans_[index].last;
  }

  /// Is high if the observed text could be a correct word, name, abbreviation or term.
  float compute_plausibility_cost(size_t index) const {
    const DecodedSpan& span = spans_[index];
    const TextView observed = get_text(span);
    float cost = 0;
    if (lexicon_.find(observed)) {
      cost += params_.lexicon_word_cost;
    } else if (span.first == span.last) {
      if (is_derived_word(lexicon_, observed, params_.max_stem_cost)) {
        const bool is_elided = std::ranges::any_of(observed, is_apostrophe);
        cost += is_elided ? params_.elided_word_cost : params_.derived_word_cost;
      }
      // An engine also repeats its confusions of similar shapes in common words.
      const bool is_typical_error =
          span.error_cost <= params_.max_shape_error_cost && is_common_word(span.replacement);
      if (document_.count_occurrences(observed) > 1 && !is_typical_error) {
        cost += params_.repeated_word_cost;
      }
      if (get_letter_case(observed) == LetterCase::kTitle && !is_common_word(span.replacement)) {
        cost += params_.name_cost;
      }
    }
    if (!is_ascii_word(observed) && is_ascii_word(span.replacement))
      cost += params_.accented_word_cost;

    const auto capital_count = std::ranges::count_if(observed, is_upper);
    if (capital_count > std::max<ptrdiff_t>(std::ranges::count_if(observed, is_lower), 1)) {
      cost += has_uppercase_neighbor(index) ? params_.heading_word_cost : params_.acronym_cost;
    }
    if (is_mixed_case_term(observed)) cost += params_.mixed_case_term_cost;
    if (is_letter(observed.front()) && is_digit(observed.back()))
      cost += params_.numbered_label_cost;
    if (observed.size() <= kMaxShortWordLength) {
      const bool has_period =
          document_.text.substr(document_.tokens[span.last].end).starts_with(U'.');
      cost += params_.short_word_cost + (has_period ? params_.abbreviation_cost : 0);
    }
    return cost;
  }

  float compute_word_cost(TextView word) const {
    return model_.compute_unigram_cost(model_.make_term(strip_possessive(word)));
  }

  bool is_function_word(TextView word) const {
    return compute_word_cost(word) <= params_.max_function_word_cost;
  }

  bool is_common_word(TextView word) const {
    return compute_word_cost(word) <= params_.max_common_word_cost;
  }

  /// Is high for a rare replacement, and for a change that OCR errors do not explain well.
  float compute_replacement_cost(const DecodedSpan& span) const {
    const TextView observed = get_text(span);
    const Text observed_letters = fold_alphanumerics(observed);
    const Text intended_letters = fold_alphanumerics(span.replacement);
    const bool is_one_token = span.first == span.last;
    const bool is_split = is_one_token && span.replacement.find(U' ') != Text::npos;

    float min_word_cost = compute_word_cost(intended_letters), max_word_cost = min_word_cost;
    if (is_one_token) {
      max_word_cost = 0;
      for (const auto range : std::views::split(span.replacement, U' ')) {
        const float word_cost = compute_word_cost({range.begin(), range.end()});
        min_word_cost = std::min(min_word_cost, word_cost);
        max_word_cost = std::max(max_word_cost, word_cost);
      }
    }
    float cost =
        params_.rare_replacement_weight *
            std::clamp(max_word_cost - params_.max_common_word_cost, 0.0f,
                       params_.max_stem_cost - params_.max_common_word_cost) +
        params_.extra_error_weight * std::max(span.error_cost - params_.max_single_edit_cost, 0.0f);
    if (is_split && min_word_cost > params_.max_function_word_cost)
      cost += params_.compound_split_cost;
    if (!is_one_token && observed_letters == intended_letters &&
        observed.find_first_of(U" -") != TextView::npos) {
      cost +=
          observed.find(U'-') == TextView::npos ? params_.join_cost : params_.hyphen_removal_cost;
    }
    if (is_one_token && observed.size() > kMaxShortWordLength && is_letter(observed[0]) &&
        intended_letters == observed_letters.substr(1)) {
      cost += params_.initial_removal_cost;
    }
    const size_t stem_length = observed_letters.size() - kEndingLength;
    if (is_one_token && !is_split && observed_letters.size() > 2 * kEndingLength &&
        intended_letters.starts_with(TextView(observed_letters).substr(0, stem_length))) {
      cost += params_.ending_cost;
    }
    return cost;
  }

  const lexicon::Lexicon& lexicon_;
  const LanguageModel& model_;
  const Document& document_;
  std::span<const DecodedSpan> spans_;
  const ChangeFilterParams& params_;
  WindowSums changeable_counts_, error_counts_, word_counts_, language_scores_;
};

}  // namespace

std::vector<TextChange> filter_changes(const LanguageModel& model, const Document& document,
                                       std::span<const DecodedSpan> spans,
                                       const ChangeFilterParams& params) {
  const ChangeFilter filter(model, document, spans, params);
  std::vector<TextChange> changes;
  for (size_t i = 0; i < spans.size(); ++i) {
    if (spans[i].replacement.empty()) continue;
    throw_if_cancelled();
    if (!filter.accepts_change(i)) continue;
    changes.push_back({document.tokens[spans[i].first].begin, document.tokens[spans[i].last].end,
                       spans[i].replacement});
  }
  return changes;
}

}  // namespace ocrfast::language
