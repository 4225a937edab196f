// What ./clinic bench finds: figures beside their peers', as a table and as JSON.
#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <vector>

namespace clinic::benchmarks {

/// A cost, of which less is better, on each side.
struct Costs {
  double ours = 0;
  double peer = 0;

  double ratio() const { return peer / ours; }
};

struct Row {
  std::string name;
  std::string unit;
  double goal = 1;            ///< For the ratio.
  std::vector<Costs> rounds;  ///< In each, the two sides were measured one after the other.
  std::string note;

  /// The round whose ratio is the median, or the worse of the two in the middle.
  Costs get_median_round() const;
  bool meets_goal() const { return get_median_round().ratio() >= goal; }
};

std::string format_table_heading();
std::string format_table_row(const Row& row);
nlohmann::json describe(const Row& row);

}  // namespace clinic::benchmarks
