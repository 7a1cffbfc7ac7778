#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "model/model.h"
#include "support.h"
#include "tiny_model.h"

namespace ocrfast::model {
namespace {

using testing::make_random_columns, testing::make_teachable_model, testing::make_tiny_model;

/// More than one batch of frames.
constexpr int kFrameCount = 30;

double compute_dot(const std::vector<int8_t>& a, const std::vector<int8_t>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

TEST_CASE("model: an empty memory leaves the prototype logits unchanged") {
  const auto columns = make_random_columns(kFrameCount, 1);
  LineActivations expected, actual;
  compute_logits(make_tiny_model(), columns, expected);
  compute_logits(make_teachable_model(), columns, actual);

  CHECK(actual.logits.frame_count == kFrameCount);
  CHECK(std::ranges::equal(actual.logits.values, expected.logits.values));
}

TEST_CASE("model: votes match a scalar reference on every ISA") {
  const auto columns = make_random_columns(kFrameCount, 1);
  Model taught = make_teachable_model();
  taught.add_character(U'x');
  const int label = taught.find_label(U'x');
  LineActivations untaught;
  compute_logits(taught, columns, untaught, MemoryUse::kSearchOnly);
  const auto exemplar = get_signed_key(untaught.matches.keys, 27);
  taught.memory.add_exemplar(exemplar, 42, label);
  taught.memory.add_vote(0, label, 15);

  for_each_isa([&] {
    LineActivations actual;
    compute_logits(taught, columns, actual);
    for (int frame = 0; frame < kFrameCount; ++frame) {
      const auto key = get_signed_key(untaught.matches.keys, frame);
      const double cosine = compute_dot(key, exemplar) /
                            std::sqrt(compute_dot(key, key) * compute_dot(exemplar, exemplar));
      const double expected = untaught.matches.max_encoder_logits[frame] - 10 +
                              15 * std::max(cosine - 0.45, 0.0) / 0.55;
      // The reference uses double precision, and the model uses float.
      CHECK(std::abs(actual.logits.row(frame)[label] - expected) < 0.02);
      CHECK(actual.logits.row(frame)[1] == untaught.logits.row(frame)[1]);
    }
    const auto attribution =
        taught.memory.attribute_sample(actual.matches, taught.alphabet, 27, U'x');
    REQUIRE(attribution);
    CHECK(attribution->sample_id == 42);
    CHECK(attribution->max_logit == 17);
    CHECK(!taught.memory.attribute_sample(actual.matches, taught.alphabet, 27, U'a')->sample_id);
  });
}

TEST_CASE("model: the head applies only above the similarity threshold") {
  const auto columns = make_random_columns(kFrameCount, 1);
  Model taught = make_teachable_model();
  LineActivations untaught, actual;
  compute_logits(taught, columns, untaught, MemoryUse::kSearchOnly);
  taught.memory.add_exemplar(get_signed_key(untaught.matches.keys, 0), 1, 2);
  std::vector<float> gradient(testing::kTinyChannelCount + 1);
  gradient.back() = -3;  // The bias.
  taught.memory.update_head(2, gradient, 1);
  taught.memory.set_max_head_weight(1);

  for_each_isa([&] {
    const float base_logit = untaught.logits.row(29)[2];
    taught.memory.set_similarity_threshold(2);
    compute_logits(taught, columns, actual);
    CHECK(actual.logits.row(29)[2] == base_logit);

    taught.memory.set_similarity_threshold(-1);
    compute_logits(taught, columns, actual);
    CHECK(actual.logits.row(29)[2] == doctest::Approx(base_logit / 2 + 3));
  });
}

TEST_CASE("model: a vote on a seventh class replaces the weakest only if it is stronger") {
  Model taught = make_teachable_model();
  for (char32_t character : {U'w', U'x', U'y', U'z'}) taught.add_character(character);
  ExemplarMemory& memory = taught.memory;
  memory.add_exemplar(std::vector<int8_t>(testing::kTinyChannelCount, 1), 1, 1);
  for (int label = 1; label <= 6; ++label) memory.add_vote(0, label, static_cast<float>(-label));

  memory.add_vote(0, 7, 0.5f);
  CHECK(memory.data().vote_labels == std::vector<int32_t>{1, 2, 3, 4, 5, 6});
  memory.add_vote(0, 7, 1e9f);
  CHECK(memory.data().vote_labels == std::vector<int32_t>{7, 2, 3, 4, 5, 6});
  CHECK(memory.data().votes[0] == kMaxWeight);
}

TEST_CASE("model: invalid data and parameters are reported by name") {
  Model taught = make_teachable_model();
  taught.memory.add_exemplar(std::vector<int8_t>(testing::kTinyChannelCount, 1), 1, 1);
  ExemplarData data = taught.memory.data();
  data.votes.pop_back();

  CHECK_THROWS_WITH_AS(taught.set_memory(taught.memory.key_projection(), data),
                       "taught.votes has 5 elements, expected 6", std::invalid_argument);
  CHECK_THROWS_WITH_AS(make_tiny_model({.logit_scale = -1}),
                       "logit_scale has the value -1, expected 0.001 to 1000",
                       std::invalid_argument);
}

}  // namespace
}  // namespace ocrfast::model
