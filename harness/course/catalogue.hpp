// Discovers the available labs, and resolves command-line names to lab IDs.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "harness/contract/lab_spec.hpp"

namespace clinic {

class Catalogue {
 public:
  /// Registers each subdirectory of `labs_directory` that contains a lab.toml. The subdirectory's
  /// name, NN-name, is the lab ID. Throws Error if there are no labs.
  explicit Catalogue(const std::filesystem::path& labs_directory);

  /// Registers the labs in `labs_directory`. A lab with the number of a built-in lab and a
  /// different name replaces it, because the kit may have added that lab later. Throws Error on any
  /// other duplicate number, or if there are no labs.
  void add_directory(const std::filesystem::path& labs_directory);

  const std::vector<std::string>& ids() const { return ids_; }

  /// Returns the ID for `name`: "1", "01", "denormals", "01-denormals" or a path that ends in one
  /// of these, ignoring case. Throws Error if no lab matches.
  std::string resolve_id(const std::string& name) const;

  /// Returns the labs in `names`, in order and without duplicates, or all labs if it is empty.
  std::vector<LabSpec> read_labs(const std::vector<std::string>& names) const;
  /// Like read_labs(), but returns only the graded labs if `names` is empty.
  std::vector<LabSpec> read_graded_labs(const std::vector<std::string>& names) const;

 private:
  std::map<std::string, std::filesystem::path> directories_;
  std::vector<std::string> ids_;
  std::vector<std::string> builtin_ids_;
};

/// For the `id` "01-denormals", these return "01", 1 and "denormals".
std::string get_lab_prefix(const std::string& id);
int get_lab_number(const std::string& id);
std::string get_lab_name(const std::string& id);

}  // namespace clinic
