#include "decode/script_selection.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace ocrfast::decode {
namespace {

using lexicon::BinCandidates;
using lexicon::CharCandidate;
using lexicon::kEpsilon;

/// Greek letters that are units or variables in any language, and that resemble no Latin letter.
constexpr TextView kUnitSymbols = U"ΩΔΣπλµ";
constexpr TextView kCommonPunctuation = U"“”‘’„«»–—…•°£€©®§";
/// Characters that are next to a letter only in an identifier, a path or a formula.
constexpr TextView kCodeCharacters = U"\\_@=$#%^+{}";

/// A script, and the languages whose letters are expected.
struct Alphabet {
  Script script = Script::kLatin;
  LanguageSet languages = kEnglish;
};

/// A run of bins whose best candidates are letters, or epsilons between them.
struct Token {
  size_t begin, end, letter_count;
  /// The cost as Latin minus the cost in the line's other script.
  float other_script_gain = 0;
  bool is_other_script = false;
};

bool is_alphabetic_letter(char32_t c) { return is_alphabetic(get_script(c)) || c == U'µ'; }

bool contains(TextView characters, char32_t c) { return characters.find(c) != TextView::npos; }

/// Sorts `candidates` by cost, and makes the costs relative to the first. Ties keep their order.
void sort_and_rebase(std::vector<CharCandidate>& candidates) {
  for (auto next = candidates.begin(); next != candidates.end(); ++next) {
    const auto position =
        std::ranges::upper_bound(candidates.begin(), next, next->cost, {}, &CharCandidate::cost);
    std::rotate(position, next, next + 1);
  }
  const float min_cost = candidates[0].cost;
  for (CharCandidate& candidate : candidates) candidate.cost -= min_cost;
}

class ScriptSelector {
 public:
  ScriptSelector(const ScriptContext& context, ConfusionNetwork& network)
      : context_(context), params_(context.params), network_(network), bins_(network.candidates) {}

  void select_alphabets() {
    find_tokens();
    other_ = {select_other_script(), kAllLanguages};
    latin_.languages = kAllLanguages;
    update_gains();
    latin_.languages = select_languages(Script::kLatin);
    other_.languages = select_languages(other_.script);
    update_gains();
    assign_token_scripts();
  }

  /// Without `select_alphabets`, the whole line is English.
  void rewrite_bins() {
    BinCandidates result;
    std::vector<CharCandidate> candidates;
    auto token = tokens_.begin();
    for (size_t i = 0; i < bins_.size(); ++i) {
      // A bin outside the tokens belongs to the previous token of its word, or else to the next.
      while (token != tokens_.end() && token + 1 != tokens_.end() && token->end <= i &&
             (token[1].begin <= i || get_best(i) == U' ')) {
        ++token;
      }
      const bool is_other = token != tokens_.end() && token->is_other_script;
      candidates.clear();
      for_each_candidate(i, is_other ? other_ : latin_,
                         [&](CharCandidate candidate) { candidates.push_back(candidate); });
      sort_and_rebase(candidates);
      network_.bins[i].observed = candidates[0].character;
      result.add_bin(candidates);
    }
    network_.candidates = std::move(result);
  }

 private:
  char32_t get_best(size_t bin_index) const { return bins_[bin_index][0].character; }

  /// Returns the nearest character before (-1) or after (1) a token, or a space at the line's end.
  char32_t find_adjacent_character(const Token& token, int direction) const {
    for (size_t i = direction < 0 ? token.begin - 1 : token.end; i < bins_.size(); i += direction) {
      if (get_best(i) != kEpsilon) return get_best(i);
    }
    return U' ';
  }

  /// Returns the form of `character` in `alphabet`, with its prior cost.
  CharCandidate convert_character(char32_t character, const Alphabet& alphabet) const {
    if (!is_alphabetic_letter(character)) {
      const bool is_rare = character >= 0x80 && character < 0x3000 &&
                           !contains(kCommonPunctuation, character) && !is_letter(character);
      return {character, is_rare ? params_.rare_symbol_cost : 0};
    }
    if (alphabet.script == Script::kLatin) {
      if (character < 0x80) return {character, 0};
      if (contains(kUnitSymbols, character)) return {character, params_.unit_symbol_cost};
    }
    const char32_t variant = context_.homoglyphs.find_variant(character, alphabet.script);
    const LanguageSet languages = get_letter_languages(variant ? variant : character);
    float cost = !variant                           ? params_.other_script_cost
                 : (languages & alphabet.languages) ? 0
                                                    : params_.other_language_cost;
    // The homoglyph of an ASCII letter follows its word, even into a language that is excluded.
    if (character >= 0x80 && !(languages & context_.hint.languages)) {
      cost += params_.excluded_language_cost;
    }
    // A letter that is in no alphabet was taught.
    return {variant ? variant : character, languages ? cost : 0};
  }

  template <class Visitor>
  void for_each_candidate(size_t bin_index, const Alphabet& alphabet, Visitor visit) const {
    const auto bin = bins_[bin_index];
    const CharCandidate best = convert_character(bin[0].character, alphabet);
    visit(best);
    const bool is_taught = network_.bins[bin_index].sample_id != 0;
    for (const CharCandidate& other : bin.subspan(1)) {
      if (other.character == kUnknownMarker) continue;
      CharCandidate converted = convert_character(other.character, alphabet);
      // An unexpected letter is a reason to replace it, but not to delete it or to overrule a
      // taught sample.
      if (is_taught || (other.character <= U' ' && is_alphabetic_letter(bin[0].character))) {
        converted.cost = std::max(converted.cost, best.cost);
      }
      visit(CharCandidate{converted.character, other.cost + converted.cost});
    }
  }

  float compute_bin_cost(size_t bin_index, const Alphabet& alphabet) const {
    float cost = lexicon::kInfiniteCost;
    for_each_candidate(bin_index, alphabet,
                       [&](CharCandidate candidate) { cost = std::min(cost, candidate.cost); });
    return cost;
  }

  float compute_token_cost(const Token& token, const Alphabet& alphabet) const {
    float cost = 0;
    for (size_t i = token.begin; i < token.end; ++i) cost += compute_bin_cost(i, alphabet);
    return cost;
  }

  Text convert_token(const Token& token, const Alphabet& alphabet) const {
    Text text;
    for (size_t i = token.begin; i < token.end; ++i) {
      if (get_best(i) != kEpsilon) text += convert_character(get_best(i), alphabet).character;
    }
    return text;
  }

  void find_tokens() {
    bool is_in_token = false;
    for (size_t i = 0; i < bins_.size(); ++i) {
      if (get_best(i) == kEpsilon) continue;
      const bool was_in_token = std::exchange(is_in_token, is_alphabetic_letter(get_best(i)));
      if (!is_in_token) continue;
      if (!was_in_token) tokens_.push_back({i, i, 0});
      tokens_.back().end = i + 1;
      ++tokens_.back().letter_count;
    }
  }

  /// Returns the script, Cyrillic or Greek, that best explains the tokens that are not Latin.
  Script select_other_script() const {
    std::array<float, 2> gains{};
    for (const Token& token : tokens_) {
      const float latin_cost = compute_token_cost(token, {Script::kLatin, kAllLanguages});
      for (size_t i = 0; i < gains.size(); ++i) {
        const Alphabet alphabet{kAlphabeticScripts[i + 1], kAllLanguages};
        gains[i] += std::max(latin_cost - compute_token_cost(token, alphabet), 0.0f) +
                    (is_in_user_lexicon(token, alphabet) ? params_.lexicon_weight : 0);
      }
    }
    const bool prefers_greek = context_.hint.default_script == Script::kGreek;
    return gains[1] > gains[0] || (gains[1] == gains[0] && prefers_greek) ? Script::kGreek
                                                                          : Script::kCyrillic;
  }

  void update_gains() {
    for (Token& token : tokens_) {
      token.other_script_gain =
          compute_token_cost(token, latin_) - compute_token_cost(token, other_);
    }
  }

  /// Returns the languages of `script` that best explain the tokens that are in that script.
  LanguageSet select_languages(Script script) const {
    const bool is_latin = script == Script::kLatin;
    const LanguageSet all = get_script_languages(script);
    if (context_.hint.languages != kAllLanguages) {
      const LanguageSet hinted = (context_.hint.languages & all) | (is_latin ? kEnglish : 0);
      return hinted ? hinted : all;
    }
    std::array<float, 64> costs{};
    for (const Token& token : tokens_) {
      if (is_latin ? token.other_script_gain > 0 : token.other_script_gain <= 0) continue;
      for (size_t i = token.begin; i < token.end; ++i) {
        const char32_t best = convert_character(get_best(i), {script, all}).character;
        const LanguageSet lacking = all & ~get_letter_languages(best);
        if (lacking == all) continue;
        for (size_t k = 0; k < costs.size(); ++k) {
          if (lacking >> k & 1) costs[k] += compute_bin_cost(i, {script, LanguageSet{1} << k});
        }
      }
    }
    // The first language of a script is its most frequent one.
    const LanguageSet first = all & ~(all - 1);
    for (size_t k = 0; k < costs.size(); ++k) {
      costs[k] += !(all >> k & 1)     ? lexicon::kInfiniteCost
                  : !(first >> k & 1) ? params_.language_cost
                                      : 0;
    }
    const float max_cost = std::ranges::min(costs) + params_.language_margin;
    LanguageSet selected = 0;
    for (size_t k = 0; k < costs.size(); ++k) selected |= LanguageSet{costs[k] <= max_cost} << k;
    return selected;
  }

  bool is_in_user_lexicon(const Token& token, const Alphabet& alphabet) const {
    return context_.user_lexicon && context_.user_lexicon->find(convert_token(token, alphabet));
  }

  /// Returns 1 if the token is clearly in the other script, -1 if it is clearly Latin, or else 0.
  int get_clear_side(const Token& token) const {
    // A lone Greek letter is a variable.
    if (token.letter_count == 1 && other_.script == Script::kGreek) return 0;
    return (token.other_script_gain >= params_.min_clear_margin) -
           (token.other_script_gain <= -params_.min_clear_margin);
  }

  bool resembles_identifier(const Token& token) const {
    const char32_t before = find_adjacent_character(token, -1);
    const char32_t after = find_adjacent_character(token, 1);
    const bool is_option = before == U'-' && token.begin > 0 &&
                           find_adjacent_character({token.begin - 1, 0, 0}, -1) == U' ';
    const Text text = convert_token(token, latin_);
    return is_option || is_digit(after) || contains(kCodeCharacters, before) ||
           contains(kCodeCharacters, after) || get_letter_case(text) == LetterCase::kMixed;
  }

  /// Adds to `priors` the votes of each token's nearest clear token on one side.
  void add_neighbor_votes(int direction, std::vector<float>& priors) const {
    int side = 0;
    bool is_attached = false;
    for (size_t i = direction > 0 ? 0 : tokens_.size() - 1; i < tokens_.size(); i += direction) {
      priors[i] += static_cast<float>(side) *
                   (is_attached ? params_.attached_weight : params_.neighbor_weight);
      if (const int own_side = get_clear_side(tokens_[i])) side = own_side, is_attached = true;
      if (i + direction >= tokens_.size()) break;
      const size_t left = std::min(i, i + direction);
      for (size_t k = tokens_[left].end; k < tokens_[left + 1].begin; ++k) {
        is_attached &= get_best(k) != U' ' && get_best(k) != U'-';
      }
    }
  }

  void assign_token_scripts() {
    size_t other_count = 0, latin_count = 0;
    for (const Token& token : tokens_) {
      other_count += get_clear_side(token) > 0, latin_count += get_clear_side(token) < 0;
    }
    const bool is_expected = other_count > 0 || context_.hint.default_script == other_.script;
    // Latin terms are common in other scripts, but not the reverse.
    const bool is_other_line = is_expected && (latin_count == 0 || 3 * other_count > latin_count);
    std::vector<float> priors(tokens_.size(), !is_expected    ? -params_.absent_script_cost
                                              : is_other_line ? params_.line_weight
                                                              : -params_.line_weight);
    if (is_expected) add_neighbor_votes(1, priors), add_neighbor_votes(-1, priors);
    for (size_t i = 0; i < tokens_.size(); ++i) {
      Token& token = tokens_[i];
      float gain = token.other_script_gain + priors[i];
      if (is_other_line && token.letter_count == 1) gain += params_.one_letter_weight;
      if (other_count > 0 && resembles_identifier(token)) gain -= params_.code_weight;
      gain += params_.lexicon_weight * static_cast<float>(is_in_user_lexicon(token, other_) -
                                                          is_in_user_lexicon(token, latin_));
      token.is_other_script = gain > 0;
    }
  }

  const ScriptContext& context_;
  const ScriptSelectionParams& params_;
  ConfusionNetwork& network_;
  const BinCandidates& bins_;
  std::vector<Token> tokens_;
  Alphabet latin_, other_;
};

/// Some letters of an unsupported script resemble known ones. This replaces the letters of each
/// word that is partly kUnknownMarker, and of each short word on a line that mostly is.
void mask_unknown_words(ConfusionNetwork& network) {
  constexpr size_t kMaxShortWordLength = 2;
  struct Counts {
    size_t unknown = 0, letters = 0;
  };
  const auto count_characters = [&](size_t begin, size_t end) {
    Counts counts;
    for (const ConfusionBin& bin : std::span(network.bins).subspan(begin, end - begin)) {
      counts.unknown += bin.observed == kUnknownMarker;
      counts.letters += is_letter(bin.observed) && bin.sample_id == 0;
    }
    return counts;
  };
  const Counts line = count_characters(0, network.size());
  if (line.unknown == 0) return;
  BinCandidates result;
  for (size_t begin = 0, end; begin < network.size(); begin = end) {
    for (end = begin + 1; end < network.size() && network.bins[end].observed != U' ';) ++end;
    const Counts word = count_characters(begin, end);
    const bool is_unknown = line.unknown > line.letters
                                ? word.unknown > 0 || word.letters <= kMaxShortWordLength
                                : word.unknown >= std::max<size_t>(word.letters, 2);
    for (size_t i = begin; i < end; ++i) {
      ConfusionBin& bin = network.bins[i];
      if (is_unknown && is_letter(bin.observed) && bin.sample_id == 0)
        bin.observed = kUnknownMarker;
      const CharCandidate observed{bin.observed, 0};
      const bool is_fixed = is_unknown && (bin.observed == kUnknownMarker || bin.observed <= U' ');
      result.add_bin(is_fixed ? std::span(&observed, 1) : network.candidates[i]);
    }
  }
  network.candidates = std::move(result);
}

}  // namespace

void select_scripts(const ScriptContext& context, ConfusionNetwork& network) {
  const auto is_ascii = [](char32_t c) { return c < 0x80; };
  const bool is_english = context.hint.languages == kAllLanguages && !context.user_lexicon &&
                          context.hint.default_script == Script::kLatin &&
                          std::ranges::all_of(network.bins, is_ascii, &ConfusionBin::observed);
  if (is_english) {
    bool has_only_ascii = true;
    for (size_t i = 0; i < network.size() && has_only_ascii; ++i) {
      has_only_ascii =
          std::ranges::all_of(network.candidates[i], is_ascii, &CharCandidate::character);
    }
    if (!has_only_ascii) ScriptSelector(context, network).rewrite_bins();
    return;
  }
  mask_unknown_words(network);
  ScriptSelector selector(context, network);
  selector.select_alphabets();
  selector.rewrite_bins();
}

void add_homoglyph_candidates(const Homoglyphs& homoglyphs, BinCandidates& bins) {
  constexpr float kVariantCost = 0.005f;
  BinCandidates result;
  std::vector<CharCandidate> candidates;
  for (size_t i = 0; i < bins.size(); ++i) {
    candidates.clear();
    for (const CharCandidate& candidate : bins[i]) {
      candidates.push_back(candidate);
      for (Script script : kAlphabeticScripts) {
        const char32_t variant = homoglyphs.find_variant(candidate.character, script);
        if (variant && variant != candidate.character) {
          candidates.push_back({variant, candidate.cost + kVariantCost});
        }
      }
    }
    sort_and_rebase(candidates);
    result.add_bin(candidates);
  }
  bins = std::move(result);
}

void remove_homoglyph_candidates(const Homoglyphs& homoglyphs, BinCandidates& bins) {
  BinCandidates result;
  std::vector<CharCandidate> candidates;
  Text classes;
  for (size_t i = 0; i < bins.size(); ++i) {
    candidates.clear();
    classes.clear();
    for (const CharCandidate& candidate : bins[i]) {
      const char32_t class_character = homoglyphs.fold_char(candidate.character);
      if (contains(classes, class_character)) continue;
      classes += class_character;
      candidates.push_back(candidate);
    }
    result.add_bin(candidates);
  }
  bins = std::move(result);
}

}  // namespace ocrfast::decode
