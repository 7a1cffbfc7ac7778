// A character n-gram model that scores out-of-vocabulary words.
#pragma once

#include <memory>
#include <vector>

#include "core/unicode.h"
#include "language/ngram_model.h"

namespace ocrfast::language {

class SpellingModel {
 public:
  /// In `ngrams`, token 0 is the word boundary, token 1 is any character outside `alphabet`, and
  /// the alphabet follows in order of decreasing frequency. `loss_costs` is indexed like `alphabet`
  /// and may be empty. Throws std::invalid_argument if the vocabulary size of `ngrams` does not
  /// match or a loss cost is not finite.
  SpellingModel(Text alphabet, std::shared_ptr<const NgramModel> ngrams,
                std::vector<float> loss_costs);

  /// Returns the cost of the case-folded word, including its final boundary.
  float compute_cost(TextView word) const;

  bool has_character(char32_t character) const { return alphabet_.find(character) != Text::npos; }

  /// Returns the cost of `character` being illegible, relative to an average character.
  float get_loss_cost(char32_t character) const;

  /// Returns the most probable case-folded words that replace each `wildcard` in `pattern` with one
  /// character, best first. Uses beam search.
  std::vector<Text> complete_pattern(TextView pattern, char32_t wildcard) const;

 private:
  uint32_t get_token(char32_t character) const;

  Text alphabet_;
  std::shared_ptr<const NgramModel> ngrams_;
  std::vector<float> loss_costs_;
  NgramModel::State start_state_{};
};

}  // namespace ocrfast::language
