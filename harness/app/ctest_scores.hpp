// The scores of one ctest run. Its tests are children of the same ctest process, so they share a
// file that is named after that process ID.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace clinic {

struct CtestScore {
  std::string lab_id;
  std::string verdict;
  std::optional<double> score;  ///< Empty if it is unsettled, or after a host error.
  double max_score = 0;
};

void clear_ctest_scores();
void append_ctest_score(const CtestScore& score);
/// Returns the last score of each lab, sorted by lab ID, and removes the file. With `ctest
/// --repeat`, a lab has several.
std::vector<CtestScore> take_ctest_scores();

}  // namespace clinic
