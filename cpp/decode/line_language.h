// Decides from a line's own words whether a language lexicon applies to it.
#pragma once

#include <cstddef>

#include "core/unicode.h"
#include "decode/options.h"
#include "lexicon/lexicon.h"
#include "lexicon/spelling_score.h"

namespace ocrfast::decode {

/// Accumulates the evidence of a line's words. The alphabet of the model is no evidence, since one
/// model reads many languages.
class LineLanguageClassifier {
 public:
  LineLanguageClassifier(const lexicon::Lexicon& lexicon, const LineLanguageParams& params)
      : lexicon_(lexicon), params_(params) {}

  /// `word` is a run of letters and digits. `is_clear` says that all its characters are
  /// unambiguous, and `has_clear_non_ascii_letter` that at least one such letter is.
  void add_word(TextView word, bool is_clear, bool has_clear_non_ascii_letter);

  lexicon::LineLanguage get_language() const;

 private:
  const lexicon::Lexicon& lexicon_;
  const LineLanguageParams& params_;
  size_t lexicon_word_count_ = 0, clear_lexicon_word_count_ = 0;
  size_t foreign_word_count_ = 0, code_count_ = 0;
};

}  // namespace ocrfast::decode
