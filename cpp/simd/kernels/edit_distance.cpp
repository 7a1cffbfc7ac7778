// Levenshtein's automaton, bit-sliced: a state is a bit vector of the words that have reached it.
//
// After p symbols of the word, state (edits, shift) holds if they are within `edits` of the query's
// first p + shift symbols. Only states that can still reach the final state are computed: for two
// edits, at most five, all in registers.
#include "simd/kernels/edit_distance.h"

#include "simd/ops/ops.h"

namespace ocrfast::simd {
namespace {

using Bits = Ops::Bits;
constexpr size_t kBlocksPerVector = sizeof(Bits) / sizeof(uint64_t);

template <int kEdits, int kLengthDifference>
struct Automaton {
  static constexpr int kShifts = 2 * kEdits + 1;

  /// Indexed [edits][shift + kEdits].
  struct States {
    Bits bits[kEdits + 1][kShifts];
  };

  static constexpr bool is_viable(int edits, int column) {
    const int shift = column - kEdits;
    const int remaining_shift = kLengthDifference - shift;
    return edits >= 0 && shift <= edits && -shift <= edits && remaining_shift <= kEdits - edits &&
           -remaining_shift <= kEdits - edits;
  }

  template <class Visit>
  static OCRFAST_INLINE void for_each_state(Visit visit) {
    OCRFAST_UNROLL
    for (int edits = 0; edits <= kEdits; ++edits) {
      OCRFAST_UNROLL
      for (int column = 0; column < kShifts; ++column) {
        if (is_viable(edits, column)) visit(edits, column);
      }
    }
  }

  /// Runs one vector of words to their end. False if none of them can match.
  static OCRFAST_INLINE bool run_automaton(const EditSearchArgs& args, size_t block_index,
                                           States& current) {
    Bits all;
    std::memset(&all, 0xFF, sizeof all);
    States pending_transposition{};
    for_each_state([&](int e, int c) { current.bits[e][c] = c >= kEdits ? all : Bits{}; });
    for (int position = 0; position < args.word_length; ++position) {
      const uint64_t* const* rows = args.match_bitmaps + position * kShifts;
      const auto load_matches = [&](int column) {
        return load_unaligned<Bits>(rows[column] + block_index);
      };
      const States previous = current;
      Bits active_states{};
      for_each_state([&](int e, int c) {
        Bits state = Ops::bit_and(previous.bits[e][c], load_matches(c));
        if (is_viable(e - 1, c)) {
          state = Ops::bit_or(state, previous.bits[e - 1][c]);
          state = Ops::bit_or(state,
                              Ops::bit_and(pending_transposition.bits[e][c], load_matches(c - 1)));
          pending_transposition.bits[e][c] =
              Ops::bit_and(previous.bits[e - 1][c], load_matches(c + 1));
        }
        if (is_viable(e - 1, c + 1)) state = Ops::bit_or(state, previous.bits[e - 1][c + 1]);
        if (is_viable(e - 1, c - 1)) state = Ops::bit_or(state, current.bits[e - 1][c - 1]);
        current.bits[e][c] = state;
        active_states = Ops::bit_or(active_states, state);
      });
      // Sorted words share prefixes, so most vectors have no active state soon after kEdits
      // symbols.
      if (position > kEdits + 1 && !Ops::has_any_bit(active_states)) return false;
    }
    return Ops::has_any_bit(current.bits[kEdits][kLengthDifference + kEdits]);
  }

  static size_t search(const EditSearchArgs& args, MatchedBlock* matches) {
    size_t count = 0;
    for (size_t block_index = 0; block_index < args.block_count; block_index += kBlocksPerVector) {
      States states{};
      if (!run_automaton(args, block_index, states)) continue;
      uint64_t within[kEdits + 1][kBlocksPerVector];
      OCRFAST_UNROLL
      for (int edits = 0; edits <= kEdits; ++edits) {
        const Bits final_state = states.bits[edits][kLengthDifference + kEdits];
        std::memcpy(within[edits], &final_state, sizeof final_state);
      }
      for (size_t i = 0; i < kBlocksPerVector; ++i) {
        matches[count].block_index = block_index + i;
        for (int edits = 0; edits <= kEdits; ++edits) {
          matches[count].within[edits] = within[edits][i];
        }
        count += within[kEdits][i] != 0;
      }
    }
    return count;
  }
};

template <int kEdits = 0, int kLengthDifference = 0>
size_t search(const EditSearchArgs& args, MatchedBlock* matches) {
  if (args.max_edits == kEdits && args.length_difference == kLengthDifference) {
    return Automaton<kEdits, kLengthDifference>::search(args, matches);
  }
  if constexpr (kLengthDifference < kEdits) {
    return search<kEdits, kLengthDifference + 1>(args, matches);
  } else if constexpr (kEdits < kMaxSlicedEdits) {
    return search<kEdits + 1, -kEdits - 1>(args, matches);
  } else {
    return 0;
  }
}

}  // namespace

template <>
const EditDistanceKernels& get_isa_kernels<EditDistanceKernels, kThisIsa>() {
  static constexpr EditDistanceKernels kTable{search<>};
  return kTable;
}

}  // namespace ocrfast::simd
