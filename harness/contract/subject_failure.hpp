// A build or run failure caused by the code being judged. It fails only that lab.
#pragma once

#include <string>

#include "platform/error.hpp"

namespace clinic {

class SubjectFailure : public Error {
 public:
  explicit SubjectFailure(const std::string& reason, std::string program_output = "")
      : Error("{}", reason), output(std::move(program_output)) {}

  bool mentions_sandbox_denial() const {
    return output.contains("Permission denied") || output.contains("Operation not permitted");
  }

  std::string output;
};

}  // namespace clinic
