#include "rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/report/text.hpp"

namespace clinic::benchmarks {
namespace {

constexpr std::string_view kColumns = "{:<52}{:>11}{:>11}{:>8}{:>7}  {:<7}{}\n";

/// The round at which a share of the others has a worse ratio.
Costs ranked(std::vector<Costs> rounds, double share) {
  std::ranges::sort(rounds, {}, &Costs::ratio);
  return rounds.at(static_cast<size_t>(share * static_cast<double>(rounds.size() - 1)));
}

}  // namespace

Costs Row::get_median_round() const { return ranked(rounds, 0.5); }

std::string format_table_heading() {
  return fmt::format(kColumns, "", "Ours", "Peer", "Ratio", "Goal", "", "Middle half of rounds");
}

std::string format_table_row(const Row& row) {
  constexpr size_t kFewestForQuartiles = 5;
  const Costs costs = row.get_median_round();
  const auto ratio = [](double value) { return fmt::format("{:.2f}", value); };
  const std::string spread =
      row.rounds.size() < kFewestForQuartiles
          ? ""
          : fmt::format("{} to {} of {}", ratio(ranked(row.rounds, 0.25).ratio()),
                        ratio(ranked(row.rounds, 0.75).ratio()), row.rounds.size());
  return fmt::format(kColumns, row.name, format_number(costs.ours, row.unit),
                     format_number(costs.peer, row.unit), ratio(costs.ratio()), ratio(row.goal),
                     row.meets_goal() ? "met" : "missed", spread) +
         (row.note.empty() ? "" : wrap_text(row.note, 4));
}

nlohmann::json describe(const Row& row) {
  const Costs costs = row.get_median_round();
  std::vector<double> ratios(row.rounds.size());
  std::ranges::transform(row.rounds, ratios.begin(), &Costs::ratio);
  return {{"name", row.name},       {"ours", costs.ours}, {"peer", costs.peer},
          {"ratio", costs.ratio()}, {"goal", row.goal},   {"met", row.meets_goal()},
          {"unit", row.unit},       {"ratios", ratios},   {"note", row.note}};
}

}  // namespace clinic::benchmarks
