#include "language/spelling_model.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>

#include "language/size_check.h"

namespace ocrfast::language {
namespace {

constexpr uint32_t kBoundaryToken = 0, kOtherToken = 1, kFirstCharToken = 2;

// A wildcard is expanded to this many of the most frequent characters.
constexpr size_t kMaxWildcardChars = 32;

// The beam is wide directly after a wildcard, until a known character separates the hypotheses.
constexpr size_t kWideBeamSize = 24, kNarrowBeamSize = 10;

}  // namespace

SpellingModel::SpellingModel(Text alphabet, std::shared_ptr<const NgramModel> ngrams,
                             std::vector<float> loss_costs)
    : alphabet_(std::move(alphabet)),
      ngrams_(std::move(ngrams)),
      loss_costs_(std::move(loss_costs)) {
  if (!ngrams_) throw std::invalid_argument("ngrams must not be null");
  check_size("spelling/0.costs", ngrams_->vocabulary_size(), alphabet_.size() + kFirstCharToken);
  for (const float cost : loss_costs_) {
    if (!std::isfinite(cost)) {
      throw std::invalid_argument("loss_costs must be finite, not " + std::to_string(cost));
    }
  }
  ngrams_->score_next(start_state_, kBoundaryToken);
}

uint32_t SpellingModel::get_token(char32_t character) const {
  const size_t index = alphabet_.find(fold_char(character));
  return index == Text::npos ? kOtherToken : kFirstCharToken + static_cast<uint32_t>(index);
}

float SpellingModel::compute_cost(TextView word) const {
  NgramModel::State state = start_state_;
  float cost = 0;
  for (char32_t c : word) cost += ngrams_->score_next(state, get_token(c));
  return cost + ngrams_->score_next(state, kBoundaryToken);
}

float SpellingModel::get_loss_cost(char32_t character) const {
  const size_t index = alphabet_.find(character);
  return index < loss_costs_.size() ? loss_costs_[index] : 0;
}

std::vector<Text> SpellingModel::complete_pattern(TextView pattern, char32_t wildcard) const {
  struct Hypothesis {
    float cost;
    NgramModel::State state;
    size_t trace_index;
  };
  // Each entry is a character chosen for a wildcard, and the index of the preceding entry.
  std::vector<std::pair<char32_t, size_t>> trace(1);
  std::vector<Hypothesis> beam{{0, start_state_, 0}}, next_beam;
  const auto prune_beam = [&](size_t size) {
    size = std::min(size, beam.size());
    std::partial_sort(beam.begin(), beam.begin() + size, beam.end(),
                      [](const Hypothesis& a, const Hypothesis& b) {
                        return a.cost != b.cost ? a.cost < b.cost : a.trace_index < b.trace_index;
                      });
    beam.resize(size);
  };
  const auto append_token = [&](uint32_t token) {
    for (Hypothesis& hypothesis : beam) {
      hypothesis.cost += ngrams_->score_next(hypothesis.state, token);
    }
    prune_beam(kNarrowBeamSize);
  };
  for (char32_t c : pattern) {
    if (c != wildcard) {
      append_token(get_token(c));
      continue;
    }
    prune_beam(kNarrowBeamSize);
    next_beam.clear();
    for (const Hypothesis& hypothesis : beam) {
      for (uint32_t k = 0; k < std::min(alphabet_.size(), kMaxWildcardChars); ++k) {
        trace.emplace_back(alphabet_[k], hypothesis.trace_index);
        Hypothesis& extended =
            next_beam.emplace_back(Hypothesis{hypothesis.cost, hypothesis.state, trace.size() - 1});
        extended.cost += ngrams_->score_next(extended.state, kFirstCharToken + k);
      }
    }
    beam.swap(next_beam);
    prune_beam(kWideBeamSize);
  }
  append_token(kBoundaryToken);

  std::vector<Text> words;
  for (const Hypothesis& hypothesis : beam) {
    Text& word = words.emplace_back(fold_text(pattern));
    size_t trace_index = hypothesis.trace_index;
    for (size_t i = word.size(); i-- > 0;) {
      if (pattern[i] == wildcard) std::tie(word[i], trace_index) = trace[trace_index];
    }
  }
  return words;
}

}  // namespace ocrfast::language
