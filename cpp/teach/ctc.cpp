#include "teach/ctc.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "model/checks.h"

namespace ocrfast::teach {

double compute_ctc_gradient(std::span<float> probabilities, int class_count,
                            std::span<const int32_t> labels, std::span<const int32_t> windows) {
  if (class_count <= 0 || probabilities.empty() || probabilities.size() % class_count != 0) {
    throw std::invalid_argument(
        "probabilities has " + std::to_string(probabilities.size()) +
        " elements, expected a positive multiple of class_count = " + std::to_string(class_count));
  }
  model::check_size("windows", windows.size(), 2 * labels.size());
  model::check_all_in_range("labels", labels, 1, class_count - 1);

  // Odd values of the state `s` are the labels, and even ones the blanks around them.
  const int frame_count = static_cast<int>(probabilities.size() / class_count);
  const int state_count = 2 * static_cast<int>(labels.size()) + 1;
  const auto get_probability = [&](int t, int s) -> float& {
    return probabilities[static_cast<size_t>(t) * class_count + (s % 2 ? labels[s / 2] : 0)];
  };
  const auto get_emission = [&](int t, int s) -> double {
    const bool is_allowed =
        s % 2 ? windows[s - 1] <= t && t <= windows[s] : s == state_count - 1 || t < windows[s + 1];
    return is_allowed ? std::max(get_probability(t, s), 1e-20f) : 0;
  };
  const auto may_skip_to = [&](int s) {
    return s % 2 && s >= 3 && s < state_count && labels[s / 2] != labels[s / 2 - 1];
  };

  // Each frame's forward values are scaled to sum to one. They are zero outside [low, high], so
  // only that band is stored. The windows keep it narrow for any line length.
  struct StateBand {
    int low, high;
    size_t offset;  ///< In `forward`.
    double scale;
  };
  std::vector<StateBand> bands(frame_count);
  std::vector<double> forward, current(state_count);
  const auto reject_labels = [&] {
    std::ranges::fill(probabilities, 0.0f);
    return std::numeric_limits<double>::infinity();
  };
  current[0] = 1;
  double loss = 0;
  for (int t = 0, low = 0, high = 0; t < frame_count; ++t) {
    high = std::min(high + 2, state_count - 1);
    // Descending order, so that each state is read before it is overwritten.
    for (int s = high; s >= low; --s) {
      current[s] = (current[s] + (s ? current[s - 1] : 0) + (may_skip_to(s) ? current[s - 2] : 0)) *
                   get_emission(t, s);
    }
    const double sum = std::accumulate(current.begin() + low, current.begin() + high + 1, 0.0);
    if (!(sum > 0)) return reject_labels();
    while (current[low] == 0) ++low;
    while (current[high] == 0) --high;
    bands[t] = {low, high, forward.size(), sum};
    for (int s = low; s <= high; ++s) forward.push_back(current[s] /= sum);
    loss -= std::log(sum);
  }
  const double final_probability =
      current[state_count - 1] + (state_count > 1 ? current[state_count - 2] : 0);
  if (!(final_probability > 1e-200)) return reject_labels();

  // `next_backward[s]` is the backward value of the next frame times its emission.
  std::vector<double> next_backward(state_count + 2), backward(state_count);
  next_backward[state_count - 1] = 1 / final_probability;
  for (int t = frame_count - 1; t >= 0; --t) {
    const auto [low, high, offset, scale] = bands[t];
    for (int s = low; s <= high; ++s) {
      backward[s] =
          next_backward[s] + next_backward[s + 1] + (may_skip_to(s + 2) ? next_backward[s + 2] : 0);
    }
    std::fill(&next_backward[low], &next_backward[std::min(high + 2, state_count - 1)] + 1, 0.0);
    for (int s = low; s <= high; ++s) next_backward[s] = backward[s] * get_emission(t, s) / scale;
    for (int s = low; s <= high; ++s)
      get_probability(t, s) -= static_cast<float>(forward[offset + (s - low)] * backward[s]);
  }
  return loss - std::log(final_probability);
}

}  // namespace ocrfast::teach
