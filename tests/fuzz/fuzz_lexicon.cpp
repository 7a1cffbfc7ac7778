// A stored lexicon is either rejected, or gives the same lookup results on every ISA.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "differential.h"
#include "lexicon/lookup.h"

using namespace ocrfast;

namespace {

std::u32string consume_text(FuzzedDataProvider& input, size_t length) {
  constexpr char32_t kCharacters[] = {U'a', U'b', U'c',  U'A', U'?',   U'é',
                                      U'Σ', U'ς', U'中', 0,    0xd800, 0x10ffff};
  std::u32string text;
  while (text.size() < length) text += input.PickValueInArray(kCharacters);
  return text;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  const std::u32string query = consume_text(input, input.ConsumeIntegralInRange(0, 10));
  const lexicon::LookupOptions options{.max_edits = input.ConsumeIntegralInRange(0, 10) / 2.0f,
                                       .wildcard = U'?'};
  std::vector<uint32_t> bucket_sizes(input.ConsumeIntegralInRange(0, 10));
  std::vector<double> counts;
  size_t text_length = 0;
  for (size_t length = 0; length < bucket_sizes.size(); ++length) {
    bucket_sizes[length] = input.ConsumeIntegralInRange(0, 70);
    counts.resize(counts.size() + bucket_sizes[length], input.ConsumeIntegral<uint8_t>());
    text_length += length * bucket_sizes[length];
    if (input.ConsumeIntegral<uint8_t>() == 255)
      bucket_sizes[length] = input.ConsumeIntegral<uint32_t>();
  }

  try {
    const lexicon::Lexicon lexicon(consume_text(input, text_length), bucket_sizes, counts);
    lexicon.find(query);
    testing::require_identical_results([&] {
      std::vector<std::pair<uint32_t, float>> matches;
      for (const auto& match : lexicon::look_up_word(lexicon, query, options)) {
        matches.emplace_back(match.word, match.edits);
      }
      return matches;
    });
  } catch (const std::invalid_argument&) {
  }
  return 0;
}
