// Restricts a confusion network to the allowed characters and to the automaton's language.
#pragma once

#include "decode/options.h"
#include "lexicon/rescoring.h"

namespace ocrfast::decode {

/// The lattice margin, in nats, that keeps every candidate which `apply_constraints` may use.
constexpr float kConstrainedLatticeMargin = 11.5f;

constexpr bool is_visible_symbol(char32_t symbol) {
  return symbol != lexicon::kEpsilon && symbol != U' ';
}

/// Returns whether `options.allowed_characters` permits `symbol`. It always permits a space and
/// kEpsilon.
bool is_symbol_allowed(const DecodeOptions& options, char32_t symbol);

/// Rewrites each bin so that its first candidate is the best under the constraints and the others
/// satisfy them too. Returns false if the automaton accepts no path of plausible cost, or if no
/// character remains.
bool apply_constraints(const DecodeOptions& options, lexicon::BinCandidates& bins);

}  // namespace ocrfast::decode
