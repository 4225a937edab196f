#include "harness/contract/run_record.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <span>

#include "platform/error.hpp"

namespace clinic {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PhaseRecord, name, seconds, lost_seconds, queued_seconds,
                                   cpu_seconds, resident_before, resident_after, peak_after,
                                   paged_in, by_exercise)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunRecord, failure, knobs, phases, bytes_served, series,
                                   evidence_directory)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrialRecord, name, runs)

const PhaseRecord& RunRecord::phase(const std::string& name) const {
  const auto found = std::ranges::find(phases, name, &PhaseRecord::name);
  if (found == phases.end()) throw std::out_of_range(fmt::format("there is no phase '{}'", name));
  return *found;
}

RunRecord::HeadStart RunRecord::head_start(const std::string& name) const {
  HeadStart total;
  for (const PhaseRecord& earlier : std::span(phases.data(), &phase(name))) {
    if (!earlier.by_exercise) continue;
    total.seconds += earlier.seconds;
    total.memory += std::max(earlier.resident_after - earlier.resident_before, 0.0);
  }
  return total;
}

double RunRecord::seconds_with_init(const std::string& name) const {
  return head_start(name).seconds + phase(name).seconds;
}

double RunRecord::get_queued_fraction() const {
  double queued = 0;
  double total = 0;
  for (const PhaseRecord& record : phases) {
    queued += record.queued_seconds;
    total += record.seconds + record.lost_seconds;
  }
  return total > 0 ? std::min(queued / total, 1.0) : 0;
}

Mebibytes RunRecord::get_added_peak_memory(const std::string& last_phase) const {
  return phase(last_phase).peak_after - phase(kInitPhase).resident_before;
}

std::string encode_trial(const TrialRecord& trial) {
  return nlohmann::json(trial).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

TrialRecord decode_trial(const std::string& text) { return nlohmann::json::parse(text); }

}  // namespace clinic
