#include "decode/confusion_network.h"

#include <algorithm>
#include <cmath>

#include "core/cancellation.h"

namespace ocrfast::decode {
namespace {

using lexicon::CharCandidate;
using lexicon::kEpsilon;

constexpr size_t kMaxCandidatesPerBin = 32;

/// In nats. It keeps the greedy path's character first in its bin.
constexpr float kMinAlternativeCost = 0.01f;

/// The label of a frame outside the line.
constexpr int kOutsideLabel = -1;

/// Collects the alternatives of one bin at a time. Until `finish_bin`, a candidate's `cost` holds
/// its odds relative to the greedy path.
class BinBuilder {
 public:
  BinBuilder(const Lattice& lattice, std::u32string_view alphabet, ConfusionNetwork& network)
      : lattice_(lattice), alphabet_(alphabet), network_(network) {}

  /// Adds the bins for a run of frames in which one character is the most probable class.
  void add_character_run(int begin, int end) {
    const int label = lattice_[begin][0].label;
    const bool has_several_frames = end - begin > 1;
    if (has_several_frames) add_insertions(begin, begin + 1, label, get_best_label(begin - 1));

    float weight = 0, moment = 0, max_logit = 0;
    for (int frame = begin; frame < end; ++frame) {
      weight += lattice_[frame][0].probability;
      moment += lattice_[frame][0].probability * static_cast<float>(frame);
      max_logit = std::max(max_logit, lattice_.get_max_logit(frame));
    }
    const float run_probability = compute_run_probability(label, begin, end);
    for (int frame = begin; frame < end; ++frame) {
      for (const LabelCandidate& other : lattice_[frame].subspan(1)) {
        if (other.label == nn::kBlank || find_alternative(get_character(other.label))) continue;
        add_odds(get_character(other.label),
                 compute_run_probability(other.label, begin, end) / run_probability);
      }
    }
    // A deletion requires that the adjacent blank frames do not emit the character either.
    float deletion_odds = 1 / run_probability;
    for (int frame = begin; frame < end; ++frame) {
      deletion_odds *= get_probability(frame, nn::kBlank);
    }
    for (int frame : {begin - 1, end}) {
      if (get_best_label(frame) != nn::kBlank) continue;
      deletion_odds /= 1 + get_probability(frame, label) / get_probability(frame, nn::kBlank);
    }
    add_odds(kEpsilon, deletion_odds);
    finish_bin({moment / weight, get_character(label), max_logit});

    // A blank inside the run would double the character.
    for (int frame = begin + 1; frame + 1 < end; ++frame) {
      add_odds(get_character(label),
               get_probability(frame, nn::kBlank) / lattice_[frame][0].probability);
    }
    if (!alternatives_.empty()) finish_bin({static_cast<float>(end - 1), kEpsilon, max_logit});
    if (has_several_frames) add_insertions(end - 1, end, label, get_best_label(end));
  }

  /// Adds bins for characters that the frames may hold in addition to the greedy path. The label
  /// `excluded_first` is ignored in the first frame, and `excluded_last` in the last.
  void add_insertions(int begin, int end, int excluded_first, int excluded_last) {
    int bin_label = nn::kBlank, bin_begin = begin;
    const auto finish_insertion = [&](int bin_end) {
      if (!alternatives_.empty()) {
        finish_bin({static_cast<float>(bin_begin + bin_end - 1) / 2, kEpsilon,
                    lattice_.get_max_logit(bin_begin)});
      }
      bin_begin = bin_end;
    };
    for (int frame = begin; frame < end; ++frame) {
      const auto is_insertion = [&](const LabelCandidate& other) {
        return other.label != nn::kBlank && !(frame == begin && other.label == excluded_first) &&
               !(frame == end - 1 && other.label == excluded_last);
      };
      const auto others = lattice_[frame].subspan(1);
      LabelCandidate best{nn::kBlank, 0};
      for (const LabelCandidate& other : others) {
        if (is_insertion(other) && other.probability > best.probability) best = other;
      }
      // Adjacent frames with the same best insertion share a bin.
      if (best.label != bin_label) finish_insertion(frame);
      bin_label = best.label;
      for (const LabelCandidate& other : others) {
        if (!is_insertion(other)) continue;
        add_odds(get_character(other.label), other.probability / lattice_[frame][0].probability);
      }
    }
    finish_insertion(end);
  }

  int get_best_label(int frame) const {
    return frame >= 0 && frame < lattice_.frame_count() ? lattice_[frame][0].label : kOutsideLabel;
  }

 private:
  char32_t get_character(int label) const { return alphabet_[label - 1]; }

  float get_probability(int frame, int label) const {
    for (const LabelCandidate& candidate : lattice_[frame]) {
      if (candidate.label == label) return candidate.probability;
    }
    return 0;
  }

  /// Returns the CTC probability that the frames emit `label` once and nothing else.
  float compute_run_probability(int label, int begin, int end) const {
    float before = 1, during = 0, after = 0;
    for (int frame = begin; frame < end; ++frame) {
      const float blank = get_probability(frame, nn::kBlank);
      after = (after + during) * blank;
      during = (during + before) * get_probability(frame, label);
      before *= blank;
    }
    return during + after;
  }

  CharCandidate* find_alternative(char32_t character) {
    const auto found = std::ranges::find(alternatives_, character, &CharCandidate::character);
    return found == alternatives_.end() ? nullptr : &*found;
  }

  void add_odds(char32_t character, float odds) {
    if (!(odds > 0)) return;
    if (CharCandidate* existing = find_alternative(character)) {
      existing->cost += odds;
    } else {
      alternatives_.push_back({character, odds});
    }
  }

  void finish_bin(const ConfusionBin& bin) {
    std::erase_if(alternatives_,
                  [&](const CharCandidate& other) { return other.character == bin.observed; });
    for (CharCandidate& other : alternatives_) {
      other.cost = std::max(-std::log(other.cost), kMinAlternativeCost);
    }
    alternatives_.push_back({bin.observed, 0});
    std::ranges::sort(alternatives_, [](const CharCandidate& a, const CharCandidate& b) {
      return a.cost != b.cost ? a.cost < b.cost : a.character < b.character;
    });
    network_.add_bin(
        bin, std::span(alternatives_).first(std::min(alternatives_.size(), kMaxCandidatesPerBin)));
    alternatives_.clear();
  }

  const Lattice& lattice_;
  std::u32string_view alphabet_;
  ConfusionNetwork& network_;
  std::vector<CharCandidate> alternatives_;
};

}  // namespace

void ConfusionNetwork::clear() {
  bins.clear();
  candidates.clear();
}

void ConfusionNetwork::add_bin(const ConfusionBin& bin,
                               std::span<const CharCandidate> bin_candidates) {
  bins.push_back(bin);
  candidates.add_bin(bin_candidates);
}

void ConfusionNetwork::add_space(float frame, float max_logit) {
  const CharCandidate space{U' ', 0};
  add_bin({frame, U' ', max_logit}, {&space, 1});
}

void ConfusionNetwork::add_lattice(const Lattice& lattice, std::u32string_view alphabet,
                                   std::optional<int> max_gap_frames) {
  BinBuilder builder(lattice, alphabet, *this);
  const auto has_non_space = [&](int frame) {
    const int label = builder.get_best_label(frame);
    return label > nn::kBlank && alphabet[label - 1] != U' ';
  };
  for (int begin = 0, end; begin < lattice.frame_count(); begin = end) {
    throw_if_cancelled(begin, 64);
    const int label = builder.get_best_label(begin);
    for (end = begin + 1; builder.get_best_label(end) == label;) ++end;
    if (label != nn::kBlank) {
      builder.add_character_run(begin, end);
    } else if (max_gap_frames && end - begin > *max_gap_frames && has_non_space(begin - 1) &&
               has_non_space(end)) {
      add_space(static_cast<float>(begin + end) / 2, lattice.get_max_logit(begin));
    } else {
      builder.add_insertions(begin, end, builder.get_best_label(begin - 1),
                             builder.get_best_label(end));
    }
  }
}

}  // namespace ocrfast::decode
