// Lab 06: the referee, which computes the metrics in lab.toml from each trial's runs.
#include "harness/runtime/weight_trail.hpp"
#include "workload.hpp"

namespace clinic::workload {
namespace {

/// Returns one row per epoch.
torch::Tensor load_reports(const Setup& setup, const Referee& referee) {
  torch::Tensor reports = torch::empty({setup.knob("epochs"), kColumnCount});
  referee.evidence("exercise").load_into("reports", {reports});
  return reports;
}

double get_value(const torch::Tensor& report, ReportColumn column) {
  return report[column].item<double>();
}

/// Work that is deferred to end_epoch() would do all its host reads there, and count as one step.
void report_deferred_updates(const Setup& setup, const torch::nn::Module& model, Referee& referee) {
  const std::vector<Step> steps = plan_steps(setup);
  const torch::Tensor max_updates =
      largest_moves(referee.evidence("exercise"), model, std::ssize(steps));
  for (int64_t step = 0; step < std::ssize(steps); ++step) {
    if (steps[step].kind == StepKind::kTrain && max_updates[step].item<double>() == 0) {
      referee.report("update_distance", 1,
                     "A call of train_step returned without updating the weights: either it took "
                     "no optimizer step, or "
                     "all its gradients were zero. (In C++, 16 / 32 is 0.)");
      return;
    }
  }
}

void compare_with_starter(const Setup& setup, Referee& referee) {
  TrainingSession starter(setup);
  if (setup.device().is_cpu()) report_deferred_updates(setup, starter.state().model, referee);
  Tensors expected;
  make_replay_window(setup).report(referee, referee.evidence("exercise"), starter.state(),
                                   [&](int64_t step) {
                                     if (starter.run_step(step))
                                       expected.push_back(starter.take_report());
                                   });
  const Tensors reported = load_reports(setup, referee).unbind();
  for (size_t epoch = 0; epoch < expected.size(); ++epoch) {
    for (const ReportColumn loss : {kTrainLoss, kTestLoss}) {
      const double exercise_value = get_value(reported[epoch], loss);
      const double starter_value = get_value(expected[epoch], loss);
      referee.report("loss_error", std::abs(exercise_value - starter_value) / starter_value,
                     fmt::format("Your {} loss for epoch {} is {:.6f}, and the starter's {:.6f}.",
                                 loss == kTrainLoss ? "training" : "test", epoch + 1,
                                 exercise_value, starter_value));
    }
  }
}

void report_profile_error(const torch::Tensor& report, Referee& referee) {
  const torch::Tensor reported = report.narrow(0, kForward, 2);
  const torch::Tensor reference = report.narrow(0, kReferenceForward, 2);
  referee.report(
      "profile_error", ((reported - reference).abs() / reference).max().item<double>(),
      fmt::format("Your profile has {:.1f} ms forward and {:.1f} ms backward; the device measured "
                  "{:.1f} and {:.1f} ms.",
                  get_value(report, kForward), get_value(report, kBackward),
                  get_value(report, kReferenceForward), get_value(report, kReferenceBackward)));
}

/// Multiple host reads in one step count once, because only the first would block.
void report_host_reads(const Setup& setup, Referee& referee) {
  const std::vector<double>& reads = referee.run("exercise").series.at("host_reads");
  const std::vector<Step> steps = plan_steps(setup);
  if (reads.size() != steps.size()) throw BadEvidence("the run did not take all its steps");
  std::map<StepKind, int> reading_step_counts;
  for (size_t step = 0; step < steps.size(); ++step) {
    if (reads[step] > 0) ++reading_step_counts[steps[step].kind];
    if (steps[step].kind != StepKind::kReport) continue;
    referee.report(
        "host_reads",
        reading_step_counts[StepKind::kTrain] + reading_step_counts[StepKind::kTest] +
            reading_step_counts[StepKind::kReport],
        fmt::format("In one epoch, {} calls of train_step and {} of test_step read tensor values.",
                    reading_step_counts[StepKind::kTrain], reading_step_counts[StepKind::kTest]));
    reading_step_counts.clear();
  }
}

Mebibytes get_peak_tensor_memory(const RunRecord& run) {
  return highest("tensor_mib", "MiB").of(run);
}

void compare_memory(Referee& referee) {
  const Mebibytes exercise_peak = get_peak_tensor_memory(referee.run("exercise"));
  const Mebibytes baseline_peak = get_peak_tensor_memory(referee.run("sixteen"));
  referee.report("peak_mib", exercise_peak);
  referee.report(
      "peak_over_sixteen", exercise_peak / baseline_peak,
      fmt::format(
          "Your peak is {:.1f} MiB, and the starter's is {:.1f} MiB at batch size 16. The peak "
          "consists of activations saved for backward(): must they all be in memory at once?",
          exercise_peak, baseline_peak));
}

Mebibytes get_added_memory(const RunRecord& run) {
  const PhaseRecord& train = run.phase("train");
  return train.peak_after - train.resident_before;
}

/// Tensor memory is counted in the exercise's process, which can hide it, but resident memory is
/// measured externally. Excluding the starter's non-tensor memory, the two ratios agree to 0.05x
/// for a correct fix.
void cross_check_resident_memory(Referee& referee) {
  constexpr double kExcessRatio = 1.6;
  const auto get_run_added_memory = [&](const char* run) {
    return get_added_memory(referee.run(run));
  };
  const Mebibytes baseline_peak = get_peak_tensor_memory(referee.run("sixteen"));
  const double ratio =
      1 + (get_run_added_memory("exercise") - get_run_added_memory("sixteen")) / baseline_peak;
  if (ratio < kExcessRatio ||
      get_peak_tensor_memory(referee.run("exercise")) / baseline_peak > kExcessRatio)
    return;
  referee.report("peak_over_sixteen", ratio,
                 fmt::format("The process grew by {:.0f} MiB, and the starter's by {:.0f} MiB at "
                             "batch size 16. Memory outside tensors counts too.",
                             get_run_added_memory("exercise"), get_run_added_memory("sixteen")));
}

}  // namespace

void evaluate_epochs_trial(const Setup& setup, Referee& referee) {
  compare_with_starter(setup, referee);
  for (const auto& report : load_reports(setup, referee).unbind()) {
    report_profile_error(report, referee);
  }
  report_host_reads(setup, referee);
  compare_memory(referee);
  if (setup.device().is_cpu()) cross_check_resident_memory(referee);
}

void evaluate_observe_trial(const Setup& setup, Referee& referee) {
  report_host_reads(setup, referee);
  compare_memory(referee);
  const torch::Tensor last_report = load_reports(setup, referee)[-1];
  referee.report("passes_ms", get_value(last_report, kForward) + get_value(last_report, kBackward));
  referee.report("true_passes_ms", get_value(last_report, kReferenceForward) +
                                       get_value(last_report, kReferenceBackward));
  referee.report("statistics_ms", get_value(last_report, kStatistics));
  referee.report("copy_ms", get_value(last_report, kCopy));

  const Mebibytes budget = get_peak_tensor_memory(referee.run("sixteen")) *
                           setup.lab().check("peak_over_sixteen").bound.value;
  const std::vector<double>& sweep = referee.run("sweep").series.at("tensor_mib");
  const auto first_over_budget =
      std::ranges::find_if(sweep, [&](Mebibytes used) { return used > budget; });
  referee.report("budget_mib", budget);
  referee.report("process_over_sixteen", get_added_memory(referee.run("exercise")) /
                                             get_added_memory(referee.run("sixteen")));
  if (first_over_budget != sweep.end()) {
    referee.report("first_misfit", static_cast<double>(first_over_budget - sweep.begin() + 1));
  }
}

}  // namespace clinic::workload
