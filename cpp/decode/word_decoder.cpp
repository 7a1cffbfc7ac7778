#include "decode/word_decoder.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

#include "core/cancellation.h"
#include "core/unicode.h"
#include "decode/constraints.h"
#include "decode/line_language.h"
#include "lexicon/spelling_score.h"

namespace ocrfast::decode {
namespace {

using lexicon::CharCandidate;
using lexicon::kEpsilon;
using lexicon::TextHypothesis;

/// Returns the text of a path: without epsilons and outer spaces, and with single inner spaces.
Text collapse_path(TextView path) {
  Text text;
  for (char32_t symbol : path) {
    const bool is_extra_space = symbol == U' ' && (text.empty() || text.back() == U' ');
    if (symbol != kEpsilon && !is_extra_space) text += symbol;
  }
  if (text.ends_with(U' ')) text.pop_back();
  return text;
}

/// Returns the text of `path` from `begin` to `end`, extended to the spaces of that path.
Text get_overlapping_words(TextView path, size_t begin, size_t end) {
  while (begin > 0 && path[begin - 1] != U' ') --begin;
  while (end < path.size() && path[end] != U' ') ++end;
  return collapse_path(path.substr(begin, end - begin));
}

/// Decodes a range of bins span by span. A span is one word, or a few with ambiguous spaces.
class WordDecoder {
 public:
  WordDecoder(const DecodeOptions& options, const nn::LogitRange& logit_range,
              const ConfusionNetwork& network, size_t begin, size_t end)
      : options_(options),
        params_(options.word_decoder),
        logit_range_(logit_range),
        lexicon_(options.automaton ? nullptr : options.lexicon.get()),
        bins_(network.bins),
        candidates_(network.candidates),
        begin_(begin),
        end_(end) {}

  std::vector<Word> decode() && {
    compute_error_odds();
    lexicon_weight_ = select_lexicon_weight();
    size_t span_begin = begin_, space_count = 0;
    for (size_t i = begin_; i <= end_; ++i) {
      throw_if_cancelled(i - begin_, 64);
      if (i < end_ && get_best_symbol(i) != U' ') continue;
      if (i < end_ && is_ambiguous(i) && ++space_count < params_.max_joint_words) continue;
      decode_span(span_begin, i);
      span_begin = i + 1;
      space_count = 0;
    }
    return std::move(words_);
  }

 private:
  /// The odds against a bin's best candidate.
  struct BinOdds {
    float total = 0;
    float pruned = 0;  ///< Of the alternatives above `max_candidate_cost`, which are not rescored.
  };

  const BinOdds& get_odds(size_t bin_index) const { return odds_[bin_index - begin_]; }

  char32_t get_best_symbol(size_t bin_index) const { return candidates_[bin_index][0].character; }

  float get_confidence_limit(size_t bin_index) const {
    return get_max_confidence(bins_[bin_index].max_logit, logit_range_);
  }

  bool is_ambiguous(size_t bin_index) const {
    const auto bin = candidates_[bin_index];
    return bin.size() > 1 && bin[1].cost <= params_.max_candidate_cost;
  }

  /// Returns the first character after `bin_index`, or kEpsilon at the end of the line.
  char32_t find_next_character(size_t bin_index) const {
    while (++bin_index < end_) {
      if (get_best_symbol(bin_index) != kEpsilon) return get_best_symbol(bin_index);
    }
    return kEpsilon;
  }

  void compute_error_odds() {
    size_t char_count = 0;
    odds_.resize(end_ - begin_);
    for (size_t i = begin_; i < end_; ++i) {
      BinOdds& odds = odds_[i - begin_];
      for (const CharCandidate& alternative : candidates_[i].subspan(1)) {
        const float alternative_odds = std::exp(-alternative.cost);
        odds.total += alternative_odds;
        if (alternative.cost > params_.max_candidate_cost) odds.pruned += alternative_odds;
      }
      line_error_probability_ += odds.total / (1 + odds.total);
      char_count += get_best_symbol(i) != kEpsilon;
    }
    line_error_probability_ /= static_cast<float>(std::max<size_t>(char_count, 1));
  }

  lexicon::LineLanguage classify_line() const {
    if (!lexicon_ || !options_.is_language_lexicon) return lexicon::LineLanguage::kAssumed;
    LineLanguageClassifier classifier(*lexicon_, params_.line_language);
    Text word;
    bool is_clear = true, has_clear_non_ascii_letter = false;
    for (size_t i = begin_; i < end_; ++i) {
      const char32_t symbol = get_best_symbol(i);
      const bool is_word_char = is_alphanumeric(symbol);
      if (is_word_char) word += symbol;
      const bool is_clear_bin = get_odds(i).total < params_.max_clear_error_odds &&
                                (!is_word_char || get_confidence_limit(i) == 1);
      is_clear &= is_clear_bin;
      has_clear_non_ascii_letter |= is_clear_bin && is_word_char && symbol > U'z';
      if (i + 1 < end_ && (symbol == kEpsilon || is_word_char)) continue;
      if (!word.empty()) classifier.add_word(word, is_clear, has_clear_non_ascii_letter);
      word.clear();
      is_clear = true, has_clear_non_ascii_letter = false;
    }
    return classifier.get_language();
  }

  float select_lexicon_weight() const {
    if (!options_.is_language_lexicon) return params_.user_lexicon_weight;
    return std::min(params_.language_lexicon_weight +
                        params_.weight_per_error_probability * line_error_probability_,
                    params_.user_lexicon_weight);
  }

  /// Appends the words of the bins between two spaces or line ends.
  void decode_span(size_t begin, size_t end) {
    bool has_ambiguous_bin = false;
    for (size_t i = begin; i < end; ++i) has_ambiguous_bin |= is_ambiguous(i);
    if (has_ambiguous_bin) {
      if (!language_) language_ = classify_line();
      span_candidates_.clear();
      for (size_t i = begin; i < end; ++i) span_candidates_.add_bin(candidates_[i]);
      hypotheses_ = lexicon::rank_hypotheses(lexicon_, span_candidates_,
                                             {.margin = params_.max_candidate_cost,
                                              .lexicon_weight = lexicon_weight_,
                                              .is_exhaustive = !options_.is_language_lexicon,
                                              .language = *language_},
                                             find_next_character(end));
    } else {
      hypotheses_.resize(1);
      hypotheses_[0].characters.clear();
      for (size_t i = begin; i < end; ++i) hypotheses_[0].characters += get_best_symbol(i);
      hypotheses_[0].image_cost = 0, hypotheses_[0].probability = 1;
    }
    const TextView path = hypotheses_[0].characters;
    for (size_t word_begin = 0, word_end; word_begin < path.size(); word_begin = word_end + 1) {
      word_end = std::min(path.find(U' ', word_begin), path.size());
      add_word(begin, word_begin, word_end);
    }
  }

  /// Appends the word from `begin` to `end` of the best hypothesis of the span that starts at bin
  /// `span_begin`.
  void add_word(size_t span_begin, size_t begin, size_t end) {
    const TextHypothesis& best = hypotheses_[0];
    Word word;
    word.characters.reserve(end - begin);
    WordUncertainty uncertainty{.error_odds = 0,
                                .image_error_odds = 0,
                                .min_logit = 1e9f,
                                .line_error_probability = line_error_probability_,
                                .is_in_lexicon = false};
    float unassigned_odds = 0, inverse_image_probability = 1;
    bool is_corrected = false;
    for (size_t i = begin; i < end; ++i) {
      const ConfusionBin& bin = bins_[span_begin + i];
      const BinOdds& odds = get_odds(span_begin + i);
      const char32_t symbol = best.characters[i];
      float error_odds = odds.pruned;
      for (const TextHypothesis& other : hypotheses_) {
        error_odds += other.characters[i] != symbol ? other.probability : 0;
      }
      uncertainty.error_odds += odds.pruned;
      inverse_image_probability *= 1 + odds.total;
      is_corrected |= symbol != bin.observed;
      // The odds of a missing character are assigned to the next one.
      unassigned_odds += error_odds;
      if (symbol == kEpsilon) continue;
      word.text += symbol;
      word.characters.push_back({.confidence = unassigned_odds, .frame = bin.frame});
      if (symbol == bin.observed) word.characters.back().sample_id = bin.sample_id;
      unassigned_odds = 0;
      uncertainty.min_logit = std::min(uncertainty.min_logit, bin.max_logit);
    }
    if (word.text.empty()) return;
    word.characters.back().confidence += unassigned_odds;

    // The word is also wrong if a space beside it is. Index -1 wraps around and is skipped.
    for (size_t bin_index : {span_begin + begin - 1, span_begin + end}) {
      if (bin_index < begin_ || bin_index >= end_) continue;
      const BinOdds& odds = get_odds(bin_index);
      const bool is_in_span =
          bin_index >= span_begin && bin_index - span_begin < best.characters.size();
      uncertainty.error_odds += is_in_span ? odds.pruned : odds.total;
      inverse_image_probability *= 1 + odds.total;
      is_corrected |= is_in_span && bins_[bin_index].observed != U' ';
    }
    uncertainty.image_error_odds =
        std::min(inverse_image_probability * std::exp(best.image_cost), 1e9f) - 1;
    uncertainty.error_odds += collect_alternatives(begin, end, word);
    uncertainty.is_in_lexicon =
        lexicon_ && options_.is_language_lexicon && lexicon::contains_token(*lexicon_, word.text);
    if (is_corrected) {
      Text observed;
      for (size_t i = 0; i < best.characters.size(); ++i) {
        observed += bins_[span_begin + i].observed;
      }
      word.raw_text = get_overlapping_words(observed, begin, end);
    }

    if (params_.is_calibrated) {
      assign_confidence(uncertainty, options_.calibration, word);
    } else {
      word.confidence = 1 / (1 + uncertainty.error_odds);
      for (Character& c : word.characters) c.confidence = std::max(1 - c.confidence, 0.0f);
    }
    auto character = word.characters.begin();
    for (size_t i = begin; i < end; ++i) {
      if (best.characters[i] == kEpsilon) continue;
      character->confidence = std::min(character->confidence, get_confidence_limit(span_begin + i));
      word.confidence = std::min(word.confidence, character++->confidence);
    }
    words_.push_back(std::move(word));
  }

  /// Sets `word.alternatives` from the other hypotheses, and returns their odds against the word.
  float collect_alternatives(size_t begin, size_t end, Word& word) const {
    float agreeing = hypotheses_[0].probability, differing = 0;
    for (const TextHypothesis& other : std::span(hypotheses_).subspan(1)) {
      Text text = get_overlapping_words(other.characters, begin, end);
      (text == word.text ? agreeing : differing) += other.probability;
      if (text != word.text && !text.empty() &&
          word.alternatives.size() < params_.max_alternatives &&
          std::ranges::find(word.alternatives, text) == word.alternatives.end()) {
        word.alternatives.push_back(std::move(text));
      }
    }
    return differing / agreeing;
  }

  const DecodeOptions& options_;
  const WordDecoderParams& params_;
  const nn::LogitRange& logit_range_;
  const lexicon::Lexicon* lexicon_;
  const std::vector<ConfusionBin>& bins_;
  const lexicon::BinCandidates& candidates_;
  size_t begin_, end_;
  std::vector<BinOdds> odds_;
  float line_error_probability_ = 0, lexicon_weight_ = 0;
  std::optional<lexicon::LineLanguage> language_;  ///< Only an ambiguous span needs it.
  lexicon::BinCandidates span_candidates_;
  std::vector<TextHypothesis> hypotheses_;  ///< Of the current span, best first.
  std::vector<Word> words_;
};

}  // namespace

std::vector<Word> decode_words(const DecodeOptions& options, const nn::LogitRange& logit_range,
                               const ConfusionNetwork& network, size_t begin, size_t end) {
  return WordDecoder(options, logit_range, network, begin, end).decode();
}

std::vector<Word> decode_logits(const DecodeOptions& options, const nn::LogitRange& logit_range,
                                const nn::Logits& logits, std::u32string_view alphabet) {
  if (static_cast<size_t>(logits.class_count) != alphabet.size() + 1) {
    throw std::invalid_argument("logits has " + std::to_string(logits.class_count) +
                                " classes, expected " + std::to_string(alphabet.size() + 1) +
                                ": the blank and each character of alphabet");
  }
  Lattice lattice;
  lattice.fill(logits, kConstrainedLatticeMargin);
  ConfusionNetwork network;
  network.add_lattice(lattice, alphabet);
  if (!apply_constraints(options, network.candidates)) return {};
  return decode_words(options, logit_range, network, 0, network.size());
}

}  // namespace ocrfast::decode
