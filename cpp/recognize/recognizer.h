// The recognition stage: from a region of an image to its words.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/segment.h"
#include "decode/options.h"
#include "image/image.h"
#include "image/line_image.h"
#include "model/model.h"
#include "recognize/hypothesis.h"
#include "recognize/params.h"
#include "recognize/workspace.h"

namespace ocrfast::recognize {

/// Runs the steps of recognition for one model: crop, measure, screen, encode, refine and decode.
///
/// Its only state is a reusable workspace, so results do not depend on earlier calls. Use one per
/// thread and model; several may exist on one thread.
class Recognizer {
 public:
  /// `model` and `options` must outlive the recognizer.
  Recognizer(const model::Model& model, const RecognizerParams& params,
             const decode::DecodeOptions& options = decode::kDefaultDecodeOptions);

  /// Uses the model's preset and its own encoder alone, without a lexicon or constraints.
  explicit Recognizer(const model::Model& model) : Recognizer(model, get_default_params(model)) {
    set_second_stage_use(SecondStageUse::kNever);
  }

  /// Applies to later calls. The default is kCjkLines.
  void set_second_stage_use(SecondStageUse use) { second_stage_use_ = use; }

  /// Returns a segment without words if the region holds no text. If `min_edge_energy_fraction` is
  /// given, the region must also be a single line with that fraction of the edge energy.
  RecognizedSegment recognize(const image::Image& image, const TextRegion& region,
                              std::optional<float> min_edge_energy_fraction = std::nullopt);

  /// Recognizes a line at any angle. Its words have polygons, and its region approximates it.
  RecognizedSegment recognize_path(const image::Image& image, const LinePath& path);

  /// Returns the scale and polarity at which the region reads best, or null if it is blank or is
  /// rejected before decoding. The hypothesis is valid until the next call of either method.
  LineHypothesis* find_best_hypothesis(
      const image::Image& image, const TextRegion& region,
      std::optional<float> min_edge_energy_fraction = std::nullopt);

  /// The deskewed crop of the last region, for `evaluate_hypothesis`.
  const image::LineImage& line_image() const { return workspace_->line_image; }
  /// The metrics of the last region, if its segment has words.
  const LineMetrics& line_metrics() const { return workspace_->best.metrics; }
  const RecognizerParams& params() const { return params_; }

 private:
  LineHypothesis* search_hypotheses(const TextRegion& region, LineMetrics metrics,
                                    std::optional<float> min_edge_energy_fraction);
  RecognizedSegment read_line_image(const image::Image& image, const TextRegion& region,
                                    std::optional<float> min_edge_energy_fraction);
  /// Decodes the best hypothesis into `segment`.
  void decode_best_hypothesis(const image::Image& image, RecognizedSegment& segment);

  const model::Model& model_;
  RecognizerParams params_;
  const decode::DecodeOptions& options_;
  SecondStageUse second_stage_use_ = SecondStageUse::kCjkLines;
  const model::SecondStage* last_stage_ = nullptr;  ///< Null if `model_` produced the hypothesis.
  CachedWorkspace workspace_;
};

/// Runs the stage alone, on the calling thread, and returns one segment per region. Constraints
/// are left to `decode_constrained_line`. Throws std::invalid_argument if a region is empty, has
/// columns outside the image, or has a slope or text height out of range.
std::vector<RecognizedSegment> recognize_regions(const model::Model& model,
                                                 const image::Image& image,
                                                 std::span<const TextRegion> regions,
                                                 const RecognizerParams& params,
                                                 const decode::DecodeOptions& options);

}  // namespace ocrfast::recognize
