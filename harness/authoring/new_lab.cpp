#include "harness/authoring/new_lab.hpp"

#include <fmt/format.h>

#include <regex>

#include "platform/error.hpp"

namespace clinic {
namespace {

constexpr std::string_view kTemplateId = "99-template";
constexpr int kMaxLabNumber = 99;

/// Returns NN-name. If `name` has no number, uses the highest of `existing_ids` plus one.
std::string choose_id(const std::string& name, const std::vector<std::string>& existing_ids) {
  std::smatch match;
  if (!std::regex_match(name, match, std::regex("(?:([0-9]{1,2})-)?([a-z][a-z0-9-]{0,39})"))) {
    throw Error(
        "a lab's name is up to 40 lowercase letters, digits and hyphens, such as slow-logging or "
        "20-slow-logging, and not '{}'",
        name);
  }
  const int number =
      match[1].matched ? std::stoi(match[1]) : get_lab_number(existing_ids.back()) + 1;
  if (number > kMaxLabNumber)
    throw Error("no number is left after {}; name one", existing_ids.back());
  for (const std::string& id : existing_ids) {
    if (get_lab_number(id) == number || get_lab_name(id) == match[2])
      throw Error("there is a lab {} already", id);
  }
  return fmt::format("{:02}-{}", number, match[2].str());
}

void instantiate_template(const fs::path& template_directory, const fs::path& destination,
                          const std::string& id) {
  fs::create_directories(destination);
  for (const fs::path& file : list_directory(template_directory)) {
    std::string text = replace_all(read_file(file), std::string(kTemplateId), id);
    text = replace_all(text, "Lab 99", "Lab " + id.substr(0, 2));
    write_file(destination / file.filename(),
               replace_all(text, " 99", fmt::format(" {}", get_lab_number(id))));
  }
}

}  // namespace

CreatedLab create_lab(const NewLabOptions& options) {
  if (is_container_image() || is_handout())
    throw Error(
        "a lab is written in a checkout of the whole kit, and this is a handout or an image");
  const fs::path root =
      options.output_directory.empty() ? get_source_root() : fs::absolute(options.output_directory);
  CreatedLab lab{choose_id(options.lab_names.at(0), open_catalogue(options.checkout).ids()), root,
                 fs::weakly_canonical(root) != fs::canonical(get_source_root())};

  // By subdirectory of the template.
  std::map<std::string, fs::path> destinations = {{"lab", root / "labs" / lab.id},
                                                  {"solution", root / "solutions" / lab.id}};
  if (!lab.is_private) destinations["fixes"] = root / "tests/fixes" / lab.id;
  for (const auto& [subdirectory, destination] : destinations) {
    if (fs::exists(destination)) throw Error("there is a {} already", format_path(destination));
  }
  for (const auto& [subdirectory, destination] : destinations) {
    instantiate_template(get_source_root() / "instructor/lab-template" / subdirectory, destination,
                         lab.id);
    lab.directories.push_back(destination);
  }
  return lab;
}

}  // namespace clinic
