#include "harness/app/lab_programs.hpp"

#include "platform/error.hpp"

namespace clinic {
namespace {

/// Returns the directory whose labs/ and solutions/ contain `lab`.
fs::path get_lab_root(const Checkout& checkout, const LabSpec& lab) {
  for (const fs::path& directory : list_private_directories(checkout)) {
    if (lab.directory == directory / "labs" / lab.id) return directory;
  }
  return get_source_root();
}

}  // namespace

bool is_private_lab(const Checkout& checkout, const LabSpec& lab) {
  return get_lab_root(checkout, lab) != get_source_root();
}

bool has_solution(const Checkout& checkout, const LabSpec& lab) {
  return fs::exists(get_lab_root(checkout, lab) / "solutions" / lab.id / "solution.cpp");
}

void require_variant(const Checkout& checkout, const std::vector<LabSpec>& labs, Variant variant) {
  for (const LabSpec& lab : labs) {
    if (variant == Variant::kSolution && !has_solution(checkout, lab)) {
      throw Error("this copy of the kit was handed out without the solution for {}", lab.id);
    }
  }
}

std::string get_program_name(const Checkout& checkout, const LabSpec& lab, Variant variant,
                             Device device) {
  const bool has_cuda_solution =
      variant == Variant::kSolution && device == Device::kCuda &&
      fs::exists(get_lab_root(checkout, lab) / "solutions" / lab.id / "solution_cuda.cpp");
  return has_cuda_solution ? "solution_cuda" : to_string(variant);
}

fs::path get_program_path(const Checkout& checkout, const LabSpec& lab, Variant variant,
                          Device device) {
  return get_build_root() / "labs" / lab.id / get_program_name(checkout, lab, variant, device);
}

fs::path get_source_path(const Checkout& checkout, const LabSpec& lab, Variant variant,
                         Device device) {
  const char* subdirectory = variant == Variant::kStarter ? "labs" : "solutions";
  return get_lab_root(checkout, lab) / subdirectory / lab.id /
         (get_program_name(checkout, lab, variant, device) + ".cpp");
}

fs::path save_program(const fs::path& program, const LabSpec& lab, const std::string& name) {
  fs::path destination =
      get_state_directory() / get_build_root().filename() / "labs" / lab.id / name;
  fs::create_directories(destination.parent_path());
  fs::remove(destination);  // A running executable cannot be overwritten.
  fs::copy_file(program, destination);
  return destination;
}

}  // namespace clinic
