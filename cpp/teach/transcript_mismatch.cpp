#include "teach/transcript_mismatch.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "decode/confidence.h"

namespace ocrfast::teach {
namespace {

/// Subtracted from a span's score for each disagreement, and for each character that agrees.
constexpr float kDisagreementPenalty = 0.15f, kAgreementPenalty = 0.7f;

/// A transcript character agrees with the line above this probability.
constexpr float kMinAgreementProbability = 0.3f;

/// In frames. An observed and a transcribed character that are farther apart are distinct.
constexpr float kMaxFrameDistance = 0.9f;

/// Legibility is measured over this many characters on each side.
constexpr size_t kLegibilityRadius = 6;

struct ObservedChar {
  char32_t character;
  float frame, confidence;
  bool starts_word;
  float legibility = 0;  ///< From 0 to 1; rises with the mean confidence of its neighborhood.
};

/// Corresponding spans of the transcript and of the observed characters.
struct MismatchSpan {
  size_t begin, end, observed_begin, observed_end;
  float score, disagreement_count;
};

/// Ligatures and abbreviations have several correct transcriptions.
bool has_variable_transcription(char32_t observed) { return observed >= 0x80 || observed == U'&'; }

std::vector<ObservedChar> collect_observed_chars(const decode::Lattice& lattice,
                                                 std::span<const Word> words,
                                                 const nn::LogitRange& logit_range) {
  std::vector<ObservedChar> observed;
  for (const Word& word : words) {
    for (size_t i = 0; i < word.text.size(); ++i) {
      const Character& character = word.characters[i];
      const float max_confidence = decode::get_max_confidence(
          lattice.get_max_logit(static_cast<int>(character.frame + 0.5f)), logit_range);
      observed.push_back(
          {word.text[i], character.frame, std::min(character.confidence, max_confidence), i == 0});
    }
  }
  for (size_t center = 0; center < observed.size(); ++center) {
    const size_t begin = center - std::min(center, kLegibilityRadius);
    const size_t end = std::min(center + kLegibilityRadius + 1, observed.size());
    float sum = 0;
    for (size_t i = begin; i < end; ++i) sum += observed[i].confidence;
    const float mean_confidence = sum / static_cast<float>(end - begin);
    observed[center].legibility = std::clamp((mean_confidence - 0.8f) / 0.16f, 0.0f, 1.0f);
  }
  return observed;
}

}  // namespace

TranscriptMismatch find_transcript_mismatch(const ForcedAlignment& alignment,
                                            const decode::Lattice& lattice,
                                            std::span<const Word> words,
                                            std::u32string_view trained_alphabet,
                                            const nn::LogitRange& logit_range,
                                            std::u32string_view text) {
  const std::vector<ObservedChar> observed = collect_observed_chars(lattice, words, logit_range);
  if (observed.empty()) return {};

  // Merges the transcript (index i) and the observed characters (index j) by frame, and finds the
  // span with the maximum score.
  MismatchSpan span{}, worst{};
  std::vector<Disagreement> disagreements;
  const auto compute_familiarity = [&](float frame) {
    return (lattice.get_max_logit(static_cast<int>(frame + 0.5f)) - logit_range.unknown_logit) /
           (logit_range.known_logit - logit_range.unknown_logit);
  };
  for (size_t i = 0, j = 0; i < text.size() || j < observed.size();) {
    if (span.score <= 0) span = {i, i, j, j, 0, 0};
    const ObservedChar& current = observed[std::min(j, observed.size() - 1)];
    const float frame_offset = i == text.size() ? -2 * kMaxFrameDistance
                               : j == observed.size()
                                   ? 2 * kMaxFrameDistance
                                   : current.frame - static_cast<float>(alignment.frames[i]);
    const bool is_unobserved = frame_offset > kMaxFrameDistance;
    float contradiction = 0;
    if (frame_offset < -kMaxFrameDistance) {  // The transcript omits this character.
      contradiction = current.confidence;
      disagreements.push_back({i, 0, current.character, 1 - current.confidence,
                               compute_familiarity(current.frame), current.legibility});
      ++j;
    } else if (text[i] == U' ') {
      ++i;
      continue;
    } else if (const float probability = alignment.probabilities[i];
               probability > kMinAgreementProbability) {
      span.score -= kAgreementPenalty;
      ++i;
      j += !is_unobserved;
      continue;
    } else {
      const float frame = is_unobserved ? static_cast<float>(alignment.frames[i]) : current.frame;
      disagreements.push_back({i, text[i], is_unobserved ? U'\0' : current.character, probability,
                               compute_familiarity(frame), current.legibility});
      const bool is_exempt =
          trained_alphabet.find(text[i]) == std::u32string_view::npos ||
          has_variable_transcription(current.character) ||
          (is_unobserved && j > 0 && has_variable_transcription(observed[j - 1].character));
      if (!is_exempt) contradiction = std::min(-std::log(probability + 1e-9f) / 7, 1.0f);
      // Where the model recognizes nothing, it may have skipped an unknown glyph.
      if (is_unobserved) {
        contradiction *=
            decode::get_max_confidence(lattice.get_max_logit(alignment.frames[i]), logit_range);
      }
      ++i;
      j += !is_unobserved;
    }
    ++span.disagreement_count;
    span.score += contradiction * current.legibility - kDisagreementPenalty;
    span.end = i;
    span.observed_end = j;
    if (span.score > worst.score) worst = span;
  }

  // If the error rate is high on the rest of the line, some errors are adjacent by chance.
  const auto remaining_count = static_cast<float>(text.size() - (worst.end - worst.begin));
  const auto disagreement_count = static_cast<float>(disagreements.size());
  const float error_rate = (disagreement_count - worst.disagreement_count) / (remaining_count + 10);
  TranscriptMismatch mismatch{worst.begin, worst.end, {}, worst.score / (1 + 8 * error_rate)};
  for (size_t j = worst.observed_begin; j < worst.observed_end; ++j) {
    if (observed[j].starts_word && j > worst.observed_begin) mismatch.observed += U' ';
    mismatch.observed += observed[j].character;
  }
  mismatch.disagreements = std::move(disagreements);
  return mismatch;
}

}  // namespace ocrfast::teach
