#include "model/character_model.h"

#include <algorithm>
#include <utility>

#include "model/checks.h"

namespace ocrfast::model {

CharacterModel::CharacterModel(CharacterModelData data) : data_(std::move(data)) {
  const size_t count = data_.characters.size();
  check_range("the size of characters", static_cast<double>(count), 1, UINT16_MAX);
  check_size("costs", data_.costs.size(), kLanguageCount * count);
  check_size("categories", data_.categories.size(), count);
  check_size("category_associations", data_.category_associations.size(),
             kCategoryCount * kCategoryCount);
  check_size("successor_offsets", data_.successor_offsets.size(), count + 1);
  check_size("associations", data_.associations.size(), data_.successors.size());
  for (size_t i = 0; i < count; ++i) {
    check_range("categories", data_.categories[i], 0, kCategoryCount - 1);
    check_range("successor_offsets", data_.successor_offsets[i + 1], data_.successor_offsets[i],
                static_cast<double>(data_.successors.size()));
  }
}

size_t CharacterModel::find_index(char32_t character) const {
  const std::vector<uint16_t>& characters = data_.characters;
  const auto found = std::lower_bound(characters.begin(), characters.end(), character);
  return found != characters.end() && *found == character ? found - characters.begin() : 0;
}

float CharacterModel::get_association(size_t first, size_t second) const {
  const uint16_t* successors = data_.successors.data();
  const uint16_t* end = successors + data_.successor_offsets[first + 1];
  const uint16_t* found =
      std::lower_bound(successors + data_.successor_offsets[first], end, second);
  if (found != end && *found == second)
    return kNatsPerUnit * data_.associations[found - successors];
  const size_t category_pair = data_.categories[first] * kCategoryCount + data_.categories[second];
  return kNatsPerUnit * data_.category_associations[category_pair];
}

}  // namespace ocrfast::model
