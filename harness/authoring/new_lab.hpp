// `clinic new-lab`: creates a small working lab from instructor/lab-template.
#pragma once

#include <string>
#include <vector>

#include "harness/app/checkout.hpp"

namespace clinic {

struct NewLabOptions {
  Checkout checkout;
  std::vector<std::string> lab_names;  ///< Exactly one: NAME or NN-NAME.
  fs::path output_directory;           ///< Empty for the source root.
};

struct CreatedLab {
  std::string id;
  fs::path root_directory;  ///< Contains its labs/ and solutions/.
  bool is_private = false;  ///< Whether `root_directory` differs from the source root.
  std::vector<fs::path> directories;
};

/// Throws Error, before it writes anything, if the name is invalid or in use, or if this is a
/// handout or a container image.
CreatedLab create_lab(const NewLabOptions& options);

}  // namespace clinic
