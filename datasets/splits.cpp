#include "datasets/splits.hpp"

#include <algorithm>
#include <sstream>

#include "platform/files.hpp"

namespace clinic {
namespace {

/// Matches whole words only, so that "terrain" and "valley" are not splits.
bool has_word(const fs::path& name, std::initializer_list<std::string_view> expected) {
  std::string letters = to_lower_case(name);
  std::ranges::replace_if(letters, [](char c) { return c < 'a' || c > 'z'; }, ' ');
  std::istringstream words(letters);
  for (std::string word; words >> word;) {
    if (std::ranges::count(expected, word) > 0) return true;
  }
  return false;
}

}  // namespace

bool is_training_split_name(const fs::path& name) {
  return has_word(name, {"train", "training", "trainset", "trainingset"}) ||
         to_lower_case(name.filename()).starts_with("data_batch");
}

bool is_held_out_split_name(const fs::path& name) {
  return has_word(name, {"test", "testing", "testset", "val", "valid", "validation", "eval"});
}

}  // namespace clinic
