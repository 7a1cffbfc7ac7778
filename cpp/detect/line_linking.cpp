#include "detect/line_linking.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>

namespace ocrfast::detect {
namespace {

/// A cell's estimate of the line through it, in pixels of the input image.
struct LineSample {
  const nn::DetectionCell* cell;
  float score, height;
  Point position, direction;
};

using SampleIndices = std::vector<size_t>;

class DisjointSets {
 public:
  explicit DisjointSets(size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), size_t{0});
  }

  void merge_sets(size_t a, size_t b) {
    const size_t first = find_root(a), second = find_root(b);
    parents_[std::max(first, second)] = std::min(first, second);
  }

  std::vector<SampleIndices> list_sets() {
    std::vector<SampleIndices> sets;
    std::vector<size_t> set_indices(parents_.size());
    for (size_t i = 0; i < parents_.size(); ++i) {
      const size_t root = find_root(i);
      if (root == i) set_indices[i] = sets.size(), sets.emplace_back();
      sets[set_indices[root]].push_back(i);
    }
    return sets;
  }

 private:
  size_t find_root(size_t index) {
    while (parents_[index] != index) index = parents_[index] = parents_[parents_[index]];
    return index;
  }

  std::vector<size_t> parents_;
};

/// Returns the unit vector with half the angle of `axis`.
Point halve_angle(Point axis) {
  const Point unit = normalize_vector(axis);
  return normalize_vector({unit.x + 1, unit.y});
}

LineSample decode_cell(const nn::DetectionCell& cell, float scale) {
  // The bounds keep the geometry finite for any weights.
  const float height =
      scale * nn::kBaseTextHeight * std::exp(std::clamp(cell.log_height, -2.0f, 2.0f));
  const auto locate = [&](int index, float offset) {
    return (static_cast<float>(index) + 0.5f) * nn::kCellSize * scale +
           std::clamp(offset, -1.0f, 1.0f) * height;
  };
  return {&cell,
          1 / (1 + std::exp(-cell.logit)),
          height,
          {locate(cell.column, cell.offset.x), locate(cell.row, cell.offset.y)},
          halve_angle(cell.axis)};
}

/// The center lines tell apart two lines whose cells touch.
void link_adjacent_samples(std::span<const LineSample> samples, float cell_size,
                           const LinkingParams& params, DisjointSets& sets) {
  const auto link = [&](size_t a, size_t b) {
    const LineSample &first = samples[a], &second = samples[b];
    const float offset =
        project_vector(subtract_points(second.position, first.position), first.direction).y;
    if (std::abs(offset) < std::min(params.max_center_offset * first.height, 0.75f * cell_size) &&
        std::abs(first.cell->log_height - second.cell->log_height) < params.max_log_height_ratio) {
      sets.merge_sets(a, b);
    }
  };
  const auto get_key = [&](size_t i) {
    return std::pair(samples[i].cell->row, samples[i].cell->column);
  };
  for (size_t i = 1, upper = 0; i < samples.size(); ++i) {
    const auto [row, column] = get_key(i);
    if (get_key(i - 1) == std::pair(row, column - 1)) link(i - 1, i);
    while (get_key(upper) < std::pair(row - 1, column - 1)) ++upper;
    for (size_t j = upper; get_key(j) <= std::pair(row - 1, column + 1); ++j) link(j, i);
  }
}

/// Returns the weighted least-squares polynomial with `term_count` terms through (u, value).
template <class GetValue>
std::array<float, 4> fit_polynomial(std::span<const LineSample> samples,
                                    const SampleIndices& indices, const LinePath& path,
                                    int term_count, GetValue get_value) {
  double rows[4][5] = {};
  for (size_t index : indices) {
    const LineSample& sample = samples[index];
    const Point local =
        project_vector(subtract_points(sample.position, path.center), path.direction);
    const double u = 2 * local.x / path.length, value = get_value(sample, local);
    const double powers[4] = {1, u, u * u, u * u * u};
    for (int i = 0; i < term_count; ++i) {
      for (int j = 0; j < term_count; ++j) rows[i][j] += sample.score * powers[i] * powers[j];
      rows[i][4] += sample.score * powers[i] * value;
    }
  }
  // Gauss-Jordan elimination. The regularized matrix is positive definite, so it needs no pivoting.
  for (int i = 0; i < 4; ++i) rows[i][i] += 0.01;
  for (int i = 0; i < term_count; ++i) {
    for (int j = 0; j < term_count; ++j) {
      const double factor = j == i ? 0 : rows[j][i] / rows[i][i];
      for (int k = 0; k < 5; ++k) rows[j][k] -= factor * rows[i][k];
    }
  }
  std::array<float, 4> coefficients{};
  for (int i = 0; i < term_count; ++i)
    coefficients[i] = static_cast<float>(rows[i][4] / rows[i][i]);
  return coefficients;
}

DetectedLine fit_straight_line(std::span<const LineSample> samples, const SampleIndices& indices,
                               float cell_size) {
  double weight = 0;
  for (size_t index : indices) weight += samples[index].score;
  const auto compute_mean = [&](auto get_value) {
    double sum = 0;
    for (size_t index : indices) sum += samples[index].score * get_value(samples[index]);
    return static_cast<float>(sum / weight);
  };
  const auto compute_mean_point = [&](auto get_point) {
    return Point{compute_mean([&](const LineSample& each) { return get_point(each).x; }),
                 compute_mean([&](const LineSample& each) { return get_point(each).y; })};
  };
  LinePath path;
  path.height = compute_mean([](const LineSample& each) { return each.height; });
  path.center = compute_mean_point([](const LineSample& each) { return each.position; });
  // The principal axis of the positions prevails on a long line, the predicted one on a short one.
  const float prior_weight = 0.3f * path.height * path.height;
  path.direction = halve_angle(compute_mean_point([&](const LineSample& each) {
    const auto [x, y] = subtract_points(each.position, path.center);
    return Point{x * x - y * y + prior_weight * each.cell->axis.x,
                 2 * x * y + prior_weight * each.cell->axis.y};
  }));
  const Point predicted =
      compute_mean_point([](const LineSample& each) { return each.cell->direction; });
  if (compute_dot_product(predicted, path.direction) < 0) path = reverse_path(path);
  float start = 0, end = 0;
  for (size_t index : indices) {
    const float along =
        compute_dot_product(subtract_points(samples[index].position, path.center), path.direction);
    start = std::min(start, along), end = std::max(end, along);
  }
  path.length = end - start + cell_size;
  path.center = path.map_to_image((start + end) / 2, 0);
  return {path, static_cast<float>(weight / static_cast<double>(indices.size()))};
}

DetectedLine fit_line(std::span<const LineSample> samples, const SampleIndices& indices,
                      float cell_size, const LinkingParams& params) {
  DetectedLine line = fit_straight_line(samples, indices, cell_size);
  LinePath& path = line.path;
  const float term_lengths = path.length / (params.length_per_term * path.height);
  if (term_lengths > 0.5f) {
    const auto get_height = [](const LineSample& sample, Point) { return sample.height; };
    const float taper = fit_polynomial(samples, indices, path, 2, get_height)[1] / path.height;
    if (std::abs(taper) > params.min_taper) path.taper = std::clamp(taper, -0.4f, 0.4f);
  }
  if (term_lengths > 1) {
    const auto get_offset = [](const LineSample&, Point local) { return local.y; };
    const auto bend = fit_polynomial(samples, indices, path, term_lengths > 2 ? 4 : 3, get_offset);
    if (std::abs(bend[2]) + std::abs(bend[3]) / 2 > 2 * params.min_bend * path.height)
      path.bend = bend;
  }
  return line;
}

struct PieceEnd {
  std::pair<int, int> grid_cell;
  size_t piece_index;
  Point position, outward;
};

/// Returns the groups of `pieces` that continue each other.
std::vector<SampleIndices> group_collinear_pieces(std::span<const DetectedLine> pieces,
                                                  float grid_size, const LinkingParams& params) {
  std::vector<PieceEnd> ends;
  for (size_t i = 0; i < pieces.size(); ++i) {
    for (const LinePath& path : {pieces[i].path, reverse_path(pieces[i].path)}) {
      const Point end = path.map_to_image(path.length / 2, 0);
      const Point outward = subtract_points(path.map_to_image(path.length / 2 + 1, 0), end);
      ends.push_back({{static_cast<int>(end.y / grid_size), static_cast<int>(end.x / grid_size)},
                      i,
                      end,
                      normalize_vector(outward)});
    }
  }
  std::ranges::sort(ends, {}, &PieceEnd::grid_cell);
  const auto continues = [&](const PieceEnd& a, const PieceEnd& b) {
    const LinePath &first = pieces[a.piece_index].path, &second = pieces[b.piece_index].path;
    const auto [low, high] = std::minmax(first.height, second.height);
    const Point gap = project_vector(subtract_points(b.position, a.position), a.outward);
    return first.length >= second.length && gap.x > -low && gap.x < params.max_gap * low &&
           std::abs(gap.y) < params.max_center_offset * low &&
           compute_dot_product(a.outward, b.outward) < -params.min_direction_cosine &&
           std::log(high / low) < params.max_log_height_ratio;
  };
  DisjointSets sets(pieces.size());
  for (const PieceEnd& end : ends) {
    const auto [row, column] = end.grid_cell;
    for (int y = row - 1; y <= row + 1; ++y) {
      auto other =
          std::ranges::lower_bound(ends, std::pair(y, column - 1), {}, &PieceEnd::grid_cell);
      for (; other != ends.end() && other->grid_cell <= std::pair(y, column + 1); ++other) {
        if (continues(end, *other)) sets.merge_sets(end.piece_index, other->piece_index);
      }
    }
  }
  return sets.list_sets();
}

}  // namespace

std::vector<DetectedLine> link_cells(std::span<const nn::DetectionCell> cells, float scale,
                                     const LinkingParams& params) {
  const float cell_size = nn::kCellSize * scale;
  const float min_logit = std::log(params.min_cell_score / (1 - params.min_cell_score));
  std::vector<LineSample> samples;
  for (const nn::DetectionCell& cell : cells) {
    if (cell.logit > min_logit) samples.push_back(decode_cell(cell, scale));
  }
  DisjointSets sets(samples.size());
  link_adjacent_samples(samples, cell_size, params, sets);
  const std::vector<SampleIndices> piece_samples = sets.list_sets();
  std::vector<DetectedLine> pieces, lines;
  for (const SampleIndices& indices : piece_samples) {
    pieces.push_back(fit_line(samples, indices, cell_size, params));
  }
  const float grid_size = 2 * nn::kBaseTextHeight * params.max_gap * scale;
  for (const SampleIndices& group : group_collinear_pieces(pieces, grid_size, params)) {
    SampleIndices indices;
    for (size_t i : group)
      indices.insert(indices.end(), piece_samples[i].begin(), piece_samples[i].end());
    const DetectedLine line =
        group.size() == 1 ? pieces[group[0]] : fit_line(samples, indices, cell_size, params);
    if (line.score > params.min_line_score) lines.push_back(line);
  }
  return lines;
}

}  // namespace ocrfast::detect
