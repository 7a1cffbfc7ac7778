// Both directions share one implementation, in which u runs along a rule and v across it. A probe
// is a line of constant u.
#include "detect/rule_tracing.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <utility>

#include "simd/aligned.h"
#include "simd/isa.h"
#include "simd/kernels/pixels.h"

namespace ocrfast::detect {
namespace {

constexpr int kProbeBlockSize = 64;

class RuleTracer {
 public:
  RuleTracer(const image::Image& image, const PageText& text, const Box& area, bool is_vertical,
             const RuleTracingParams& params)
      : params_(params),
        is_vertical_(is_vertical),
        // The second channel is green in either channel order.
        origin_(image.data + (image.step > 1)),
        u_stride_(is_vertical ? image.stride : image.step),
        v_stride_(is_vertical ? image.step : image.stride),
        bounds_(to_probe_axes({0, 0, image.width, image.height})),
        area_(to_probe_axes(area)),
        slope_(is_vertical ? -text.skew_slope : text.skew_slope),
        threshold_(text.is_noise_free ? params.min_noise_free_contrast : params.min_noisy_contrast),
        spacing_(to_pixels(is_vertical ? params.row_spacing : params.column_spacing, text, 8)),
        min_length_(to_pixels(
            is_vertical ? params.min_vertical_length : params.min_horizontal_length, text, 12)),
        sample_spacing_(to_pixels(params.sample_spacing, text, 2)),
        max_gap_(to_pixels(params.max_gap, text, 3) + sample_spacing_),
        probe_count_((area_.width() - 1) / spacing_ + 1),
        probe_stride_(simd::round_up(area_.height(), kProbeBlockSize)),
        contrasts_(static_cast<size_t>(probe_count_) * probe_stride_, 0) {
    compute_contrasts(image);
    for (const Box& box : text.word_boxes) clear_seeds(to_probe_axes(box));
  }

  std::vector<Rule> trace_all() {
    const int block_count = probe_stride_ / kProbeBlockSize;
    const std::vector<uint8_t> thresholds(block_count, static_cast<uint8_t>(threshold_));
    std::vector<uint64_t> seeds(block_count);
    std::vector<Rule> rules;
    for (int probe = 0; probe < probe_count_; ++probe) {
      const uint8_t* contrasts = get_contrasts(probe);
      simd::get_kernels<simd::PixelKernels>().threshold_to_bits(contrasts, thresholds.data(),
                                                                block_count, seeds.data());
      for (int block = 0; block < block_count; ++block) {
        for (uint64_t bits = seeds[block]; bits; bits &= bits - 1) {
          const int offset = block * kProbeBlockSize + std::countr_zero(bits);
          if (contrasts[offset])
            trace_seed(area_.left + probe * spacing_, area_.top + offset, rules);
        }
      }
    }
    if (std::ssize(rules) > params_.max_rule_count) {
      std::ranges::stable_sort(rules, std::greater{}, [](const Rule& rule) {
        return rule.end.x - rule.start.x + rule.end.y - rule.start.y;
      });
      rules.resize(params_.max_rule_count);
    }
    return rules;
  }

 private:
  struct EdgeEnd {
    int u, v, hit_count = 0;
    int64_t contrast_sum = 0, change_sum = 0;
  };

  static int to_pixels(float length, const PageText& text, int min_pixels) {
    return std::max(static_cast<int>(length * text.text_height), min_pixels);
  }

  Box to_probe_axes(const Box& box) const {
    return is_vertical_ ? Box{box.top, box.left, box.bottom, box.right} : box;
  }

  uint8_t* get_contrasts(int probe) { return &contrasts_[size_t{1} * probe * probe_stride_]; }

  /// Returns the signed contrast between v and v + 2, or 0 outside the image.
  int get_edge(int u, int v) const {
    if (v < 0 || v + 2 >= bounds_.bottom) return 0;
    const uint8_t* pixel = origin_ + u * u_stride_ + v * v_stride_;
    return pixel[2 * v_stride_] - pixel[0];
  }

  void compute_contrasts(const image::Image& image) {
    const auto& kernels = simd::get_kernels<simd::PixelKernels>();
    const int count = area_.height() - 2;
    std::vector<uint8_t> scratch(size_t{4} * probe_stride_);
    if (is_vertical_) {
      for (int probe = 0; probe < probe_count_; ++probe) {
        kernels.compute_contrast(image.row(area_.left + probe * spacing_) + area_.top * v_stride_,
                                 image.step, count, scratch.data(), get_contrasts(probe));
      }
      return;
    }
    // Gathers the columns in strips of rows, which stay in the cache.
    const ptrdiff_t v_stride = v_stride_;
    for (int first = 0; first < area_.height(); first += kProbeBlockSize) {
      const int row_count = std::min(kProbeBlockSize, area_.height() - first);
      for (int probe = 0; probe < probe_count_; ++probe) {
        const uint8_t* pixel =
            origin_ + (area_.left + probe * spacing_) * u_stride_ + (area_.top + first) * v_stride;
        uint8_t* column = get_contrasts(probe) + first;
        for (int i = 0; i < row_count; ++i) column[i] = pixel[i * v_stride];
      }
    }
    for (int probe = 0; probe < probe_count_; ++probe) {
      kernels.compute_contrast(get_contrasts(probe), 1, count, nullptr, scratch.data());
      std::copy_n(scratch.data(), probe_stride_, get_contrasts(probe));
    }
  }

  /// Clears the seeds of the edges that touch `box`.
  void clear_seeds(const Box& box) {
    const int first = std::max(box.top - 3 - area_.top, 0);
    const int end = std::min(box.bottom + 1 - area_.top, probe_stride_);
    if (first >= end) return;
    for (int probe = (std::max(box.left - area_.left, 0) + spacing_ - 1) / spacing_;
         probe < probe_count_ && area_.left + probe * spacing_ < box.right; ++probe) {
      std::fill(get_contrasts(probe) + first, get_contrasts(probe) + end, uint8_t{0});
    }
  }

  EdgeEnd follow_edge(int seed_u, int seed_v, int sign, int direction) {
    EdgeEnd end{seed_u, seed_v};
    int last_contrast = sign * get_edge(seed_u, seed_v);
    const int step = direction * sample_spacing_;
    int next_probe_u = seed_u + spacing_;
    for (int u = seed_u + step; u >= 0 && u < bounds_.right && std::abs(u - end.u) <= max_gap_;
         u += step) {
      int v = end.v, contrast = sign * get_edge(u, v);
      if (contrast < last_contrast) {
        const int before = sign * get_edge(u, v - 1), after = sign * get_edge(u, v + 1);
        if (std::max(before, after) > contrast)
          v += after > before ? 1 : -1, contrast = std::max(before, after);
        if (contrast <= threshold_) continue;
      }
      const auto distance = static_cast<float>(u - seed_u);
      if (std::abs(static_cast<float>(v - seed_v) - slope_ * distance) >
          2 + params_.max_slope_deviation * std::abs(distance)) {
        break;
      }
      end = {u, v, end.hit_count + 1, end.contrast_sum + contrast,
             end.change_sum + std::abs(contrast - std::exchange(last_contrast, contrast))};
      if (u >= next_probe_u) {
        clear_seeds({next_probe_u, v + 1, u + 1, v + 2});
        next_probe_u += spacing_;
      }
    }
    return end;
  }

  void trace_seed(int u, int v, std::vector<Rule>& rules) {
    // The seed is the first row of a blurred edge, whose center is more reliable.
    const int sign = get_edge(u, v) < 0 ? -1 : 1;
    while (sign * get_edge(u, v + 1) > sign * get_edge(u, v)) ++v;
    if (sign * get_edge(u, v) <= threshold_) return;
    clear_seeds({u, v, u + 1, v + 1});
    const EdgeEnd first = follow_edge(u, v, sign, -1), last = follow_edge(u, v, sign, 1);
    const int length = last.u - first.u;
    if (length < min_length_ ||
        static_cast<float>((first.hit_count + last.hit_count) * sample_spacing_) <
            params_.min_coverage * static_cast<float>(length) ||
        static_cast<float>(first.change_sum + last.change_sum) >
            params_.max_roughness * static_cast<float>(first.contrast_sum + last.contrast_sum)) {
      return;
    }
    const auto to_point = [&](const EdgeEnd& end) {
      const float along = static_cast<float>(end.u), across = static_cast<float>(end.v) + 2;
      return is_vertical_ ? Point{across, along} : Point{along, across};
    };
    rules.push_back({to_point(first), to_point(last)});
  }

  const RuleTracingParams& params_;
  bool is_vertical_;
  const uint8_t* origin_;
  ptrdiff_t u_stride_, v_stride_;
  Box bounds_, area_;  ///< x is u, and y is v.
  float slope_;
  int threshold_, spacing_, min_length_, sample_spacing_, max_gap_, probe_count_, probe_stride_;
  simd::Buffer<uint8_t> contrasts_;  ///< One row per probe. Zero where no trace needs to start.
};

}  // namespace

std::vector<Rule> trace_rules(const image::Image& image, const PageText& text,
                              const RuleTracingParams& params) {
  Box area;
  for (const Box& box : text.word_boxes) area.include(box);
  const auto margin = static_cast<int>(params.margin * text.text_height);
  area = {std::max(area.left - margin, 0), std::max(area.top - margin, 0),
          std::min(area.right + margin, image.width), std::min(area.bottom + margin, image.height)};
  if (std::min(area.width(), area.height()) < 3) return {};
  std::vector<Rule> rules = RuleTracer(image, text, area, false, params).trace_all();
  std::ranges::copy(RuleTracer(image, text, area, true, params).trace_all(),
                    std::back_inserter(rules));
  return rules;
}

}  // namespace ocrfast::detect
