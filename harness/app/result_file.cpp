#include "harness/app/result_file.hpp"

#include <unistd.h>

#include "harness/app/paths.hpp"
#include "harness/course/workspace.hpp"
#include "platform/error.hpp"

namespace clinic {

void require_result_file(const char* option, const fs::path& file) {
  if (file.empty()) return;
  const fs::path target = fs::exists(file) ? file : fs::absolute(file).parent_path() / ".";
  if (fs::is_directory(file) || ::access(target.c_str(), W_OK) != 0) {
    throw Error("{}: cannot write a file at {}{}", option, file.string(),
                is_container_image() ? "; in an image, name one in the mounted work/" : "");
  }
  if (fs::is_regular_file(file) && is_source_or_answers_file(fs::canonical(file))) {
    throw Error("{}: that would overwrite {}", option, file.string());
  }
}

void write_result_file(const fs::path& file, const std::string& text) {
  if (file.empty()) return;
  // Renaming over a link or a device such as /dev/stdout would replace it.
  const auto type = fs::symlink_status(file).type();
  const bool can_rename = type == fs::file_type::regular || type == fs::file_type::not_found;
  (can_rename ? replace_file : write_file)(file, text);
}

}  // namespace clinic
