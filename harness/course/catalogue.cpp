#include "harness/course/catalogue.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "platform/error.hpp"
#include "platform/files.hpp"

namespace clinic {

Catalogue::Catalogue(const fs::path& labs_directory) {
  add_directory(labs_directory);
  builtin_ids_ = ids_;
}

void Catalogue::add_directory(const fs::path& labs_directory) {
  bool has_labs = false;
  for (const fs::path& directory : fs::is_directory(labs_directory) ? list_directory(labs_directory)
                                                                    : std::vector<fs::path>()) {
    if (!fs::exists(directory / "lab.toml")) continue;
    const std::string id = directory.filename();
    if (const auto conflict = std::ranges::find(ids_, get_lab_number(id), get_lab_number);
        conflict != ids_.end()) {
      if (*conflict == id || std::ranges::count(builtin_ids_, *conflict) == 0)
        throw Error("{}: lab number {} is already used by {}", directory.string(),
                    get_lab_prefix(id), *conflict);
      ids_.erase(conflict);
    }
    ids_.push_back(id);
    directories_[id] = directory;
    has_labs = true;
  }
  if (!has_labs) throw Error("there are no labs in {}", labs_directory.string());
  std::ranges::sort(ids_);
}

std::string Catalogue::resolve_id(const std::string& name) const {
  // Shell completion appends a slash, as in "labs/01-denormals/".
  const std::string basename = to_lower_case((fs::path(name) / "").parent_path().filename());
  for (const std::string& id : ids_) {
    if (basename == id || basename == get_lab_prefix(id) || basename == get_lab_name(id) ||
        basename == std::to_string(get_lab_number(id))) {
      return id;
    }
  }
  throw Error("there is no lab '{}'; the labs are {}", name, fmt::join(ids_, ", "));
}

std::vector<LabSpec> Catalogue::read_labs(const std::vector<std::string>& names) const {
  std::vector<LabSpec> labs;
  for (const std::string& name : names.empty() ? ids_ : names) {
    const std::string id = resolve_id(name);
    if (std::ranges::count(labs, id, &LabSpec::id) == 0)
      labs.push_back(read_lab_spec(directories_.at(id)));
  }
  return labs;
}

std::vector<LabSpec> Catalogue::read_graded_labs(const std::vector<std::string>& names) const {
  std::vector<LabSpec> labs = read_labs(names);
  if (names.empty()) std::erase_if(labs, [](const LabSpec& lab) { return !lab.graded; });
  return labs;
}

std::string get_lab_prefix(const std::string& id) { return id.substr(0, id.find('-')); }

std::string get_lab_name(const std::string& id) { return id.substr(id.find('-') + 1); }

int get_lab_number(const std::string& id) {
  int number = 0;
  std::from_chars(id.data(), id.data() + id.size(), number);
  return number;
}

}  // namespace clinic
