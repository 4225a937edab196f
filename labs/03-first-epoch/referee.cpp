// Lab 03: the referee, which computes the metrics in lab.toml from each trial's runs.
#include "workload.hpp"

namespace clinic::workload {
namespace {

/// Returns an error message if `run` failed, or if its data differs from `server_data`.
std::optional<std::string> find_data_error(const Referee& referee, const std::string& run,
                                           const ImageSet& server_data) {
  const std::string& failure = referee.run(run).failure;
  if (!failure.empty()) return fmt::format("In the run '{}', {}.", run, failure);
  const LabelledImages expected = to_tensors(server_data);
  if (referee.evidence(run).load("data").equal(flatten({expected.images, expected.labels}))) {
    return std::nullopt;
  }
  return fmt::format("The run '{}' trained on data that differs from the server's.", run);
}

void verify_data(Referee& referee, const std::string& metric_name,
                 const std::vector<std::string>& runs, const ImageSet& server_data) {
  for (const std::string& run : runs) {
    const auto error = find_data_error(referee, run, server_data);
    referee.report(metric_name, error ? 0 : 1, error.value_or(""));
    referee.mark_verified(referee.evidence(run));
  }
}

double get_first_epoch_seconds(const RunRecord& run) {
  return run.seconds_with_init(get_epoch_phase_name(0));
}

double get_second_epoch_seconds(const RunRecord& run) {
  return run.phase(get_epoch_phase_name(1)).seconds;
}

/// Returns the time of a later epoch, capped relative to the starter's, so that slowing down later
/// epochs cannot improve a ratio.
double get_baseline_epoch_seconds(const Referee& referee) {
  constexpr double kMaxRatioToStarter = 1.3;
  return std::min(get_second_epoch_seconds(referee.run("warm")),
                  kMaxRatioToStarter * get_second_epoch_seconds(referee.run("starter")));
}

}  // namespace

void evaluate_warm_trial(const Setup& setup, Referee& referee) {
  verify_data(referee, "right_data", {"warm"}, setup.image_set());
  const RunRecord& warm = referee.run("warm");
  referee.report("warm_bytes", static_cast<double>(warm.bytes_served));
  referee.report("first_over_later",
                 get_first_epoch_seconds(warm) / get_baseline_epoch_seconds(referee));
}

void evaluate_starts_trial(const Setup& setup, Referee& referee) {
  evaluate_warm_trial(setup, referee);
  verify_data(referee, "right_data", {"cold"}, setup.image_set());
  const bool has_downloaded =
      referee.run("cold").bytes_served >= referee.run("starter").bytes_served;
  referee.report("right_data", has_downloaded ? 1 : 0,
                 "With an empty cache, the run did not download the archive.");
  const double lower_bound_seconds =
      setup.lab().transfer_time.count() + get_baseline_epoch_seconds(referee);
  referee.report("cold_over_floor",
                 get_first_epoch_seconds(referee.run("cold")) / lower_bound_seconds);
}

void evaluate_contract_trial(const Setup& setup, Referee& referee) {
  const ImageSet server_data = setup.image_set();
  // A run may fail when its connection drops. If it succeeds, its data must be correct.
  if (referee.run("cut").failure.empty())
    verify_data(referee, "survives_cut", {"cut"}, server_data);
  if (referee.run("killed").failure.empty())
    verify_data(referee, "survives_kill", {"killed"}, server_data);
  verify_data(referee, "survives_cut", {"after-cut"}, server_data);
  verify_data(referee, "survives_kill", {"after-kill"}, server_data);
  // These runs share a cache. Once it is corrupted, later runs cannot show whether the exercise
  // handles their own faults.
  const auto verify_after = [&](const char* metric_name, const std::string& previous_run,
                                const std::vector<std::string>& runs, const ImageSet& expected) {
    if (find_data_error(referee, previous_run, server_data)) {
      referee.cannot_tell(metric_name, "An earlier run left the cache corrupted.");
    } else {
      verify_data(referee, metric_name, runs, expected);
    }
  };
  verify_after("survives_damage", "after-kill", {"one-damaged", "others-damaged", "all-damaged"},
               server_data);
  std::vector<std::string> changed_runs = {"changed"};
  if (referee.run("changed-cut").failure.empty()) changed_runs.emplace_back("changed-cut");
  verify_after("follows_upstream", "all-damaged", changed_runs, edition_of(server_data, 2));
  verify_data(referee, "survives_twin", {"together", "together-twin"}, server_data);
}

void evaluate_observe_trial(const Setup& /*setup*/, Referee& referee) {
  const RunRecord& warm = referee.run("warm");
  referee.report("device_start_s", warm.phase(kDeviceStartPhase).seconds);
  referee.report("warm_up_s", warm.phase("warm-up").seconds);
  referee.report("cold_s", get_first_epoch_seconds(referee.run("cold")));
  referee.report("warm_s", get_first_epoch_seconds(warm));
  referee.report("later_s", get_second_epoch_seconds(warm));
  referee.report("warm_bytes", static_cast<double>(warm.bytes_served));
}

}  // namespace clinic::workload
