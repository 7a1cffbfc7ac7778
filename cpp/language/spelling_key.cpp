#include "language/spelling_key.h"

namespace ocrfast::language {

Text compute_spelling_key(TextView word) {
  Text key;
  for (char32_t c : word) {
    c = fold_char(c);
    c = c == U'v' ? U'u' : c == U'j' || c == U'y' ? U'i' : c == U'z' ? U's' : c == U'k' ? U'c' : c;
    if (c == U'\'' || key.ends_with(c)) continue;
    if (key.ends_with(U'e') && (c == U'a' || c == U'i')) continue;
    if (key.ends_with(U'i') && c == U'e' && key.size() > 2) continue;
    key += c;
  }
  // A silent e is optional at the end of the word and before the suffixes -s and -d.
  if (key.size() > 2 && key.ends_with(U'e')) key.pop_back();
  if (key.size() > 3 && (key.ends_with(U"es") || key.ends_with(U"ed"))) {
    key.erase(key.size() - 2, 1);
  }
  return key;
}

}  // namespace ocrfast::language
