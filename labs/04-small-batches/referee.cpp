// Lab 04: the referee, which computes the metrics in lab.toml from each trial's runs.
#include "harness/runtime/gpu_activity.hpp"
#include "harness/runtime/training_state.hpp"
#include "workload.hpp"

namespace clinic::workload {
namespace {

torch::Tensor to_model_input(const torch::Tensor& images, const Setup& setup) {
  return images.to(setup.device(), torch::kFloat32) / 255;
}

double measure_held_out_accuracy(const Setup& setup, const LabelledImages& data,
                                 const Evidence& evidence) {
  constexpr int64_t kEvaluationBatchSize = 128;
  const auto model = make_model(setup, data);
  evidence.load_into("final", weights_of(*model));
  model->eval();
  const torch::NoGradGuard no_grad;
  Tensors predictions;
  for (const auto& images :
       data.images.slice(0, get_training_sample_count(setup)).split(kEvaluationBatchSize)) {
    predictions.push_back(model->forward(to_model_input(images, setup)).argmax(1).cpu());
  }
  const torch::Tensor labels = data.labels.slice(0, get_training_sample_count(setup));
  return torch::cat(predictions).eq(labels).to(torch::kFloat64).mean().item<double>();
}

int64_t get_recorded_batch_size(const RunRecord& run) {
  const double size = run.series.at("batch_size").at(0);
  if (size < 1 || size > static_cast<double>(run.knobs.at("samples"))) {
    throw BadEvidence("a run recorded the invalid batch size {}", size);
  }
  return std::lround(size);
}

double count_trained_samples(const RunRecord& run) {
  return static_cast<double>(
      std::min(run.knobs.at("samples"), run.knobs.at("max_steps") * get_recorded_batch_size(run)));
}

/// Returns the gradient mismatch of each audited step of the run `name`.
std::map<int64_t, double> measure_gradient_mismatches(const Setup& setup,
                                                      const LabelledImages& data, Referee& referee,
                                                      const std::string& name) {
  const RunRecord& run = referee.run(name);
  const Tensors batches =
      make_batch_indices(setup, run.knobs.at("samples"), get_recorded_batch_size(run));
  const auto model = make_model(setup, data);
  return make_audit(setup, run.knobs.at("audited_steps"), batches)
      .measure(referee, referee.evidence(name), *model, [&](int64_t step) {
        const torch::Tensor images =
            to_model_input(data.images.index_select(0, batches[step]), setup);
        const torch::Tensor labels = data.labels.index_select(0, batches[step]).to(setup.device());
        return torch::nn::functional::cross_entropy(model->forward(images), labels);
      });
}

/// Two updates on one batch resemble one update at a higher learning rate, which the gradient audit
/// accepts. The first step is exempt, because a trainer may warm up in it.
void report_repeated_steps(Referee& referee, const std::string& name) {
  const std::vector<double>& cumulative_passes = referee.run(name).series.at("passes");
  double repeat_count = 0;
  std::string note;
  for (size_t step = 1; step < cumulative_passes.size(); ++step) {
    const double pass_count = cumulative_passes[step] - cumulative_passes[step - 1];
    if (pass_count > 1 && ++repeat_count == 1)
      note = fmt::format("Step {} runs the model {} times in training mode.", step, pass_count);
  }
  referee.report("repeated_steps", repeat_count, note);
}

void audit_steps(const Setup& setup, const LabelledImages& data, Referee& referee,
                 const std::string& name) {
  report_gradient_mismatches(referee, measure_gradient_mismatches(setup, data, referee, name));
  if (setup.device().is_cpu()) report_repeated_steps(referee, name);
}

void compare_accuracy(const Setup& setup, const LabelledImages& data, Referee& referee) {
  constexpr double kMinMarginOverBaseline = 0.08;
  const double starter = measure_held_out_accuracy(setup, data, referee.evidence("starter"));
  const double exercise = measure_held_out_accuracy(setup, data, referee.evidence("exercise"));
  // The accuracy of always predicting the most frequent class.
  const double majority_baseline =
      data.labels.bincount().max().item<double>() / static_cast<double>(data.labels.numel());
  if (starter < majority_baseline + kMinMarginOverBaseline) {
    referee.cannot_tell(
        "accuracy_lost",
        fmt::format(
            "The starter's accuracy on this data is {:.1f}%, and the majority-class baseline is "
            "{:.1f}%, so the comparison is not meaningful. Use another data set.",
            100 * starter, 100 * majority_baseline));
    return;
  }
  const double accuracy_drop = 100 * (starter - exercise);
  const std::string note = fmt::format("Your accuracy is {:.1f}%, and the starter's is {:.1f}%.",
                                       100 * exercise, 100 * starter);
  // A correct fix narrowly misses the gate with an occasional seed, so this range is inconclusive.
  const double max_drop = setup.lab().check("accuracy_lost").bound.value;
  if (accuracy_drop > max_drop && accuracy_drop <= 2 * max_drop) {
    referee.cannot_tell(
        "accuracy_lost",
        note +
            " That misses the gate, but within the variation between seeds. Check again with a new "
            "seed; if it recurs, tune the batch size and learning rate.");
    return;
  }
  if (accuracy_drop > max_drop / 3 && accuracy_drop <= max_drop) {
    referee.caution(note +
                    " That passes the gate with a small margin. Every check, including the graded "
                    "one, uses a new seed, so check a few more times before you rely on it.");
  }
  referee.report("accuracy_lost", accuracy_drop, note);
}

/// Returns the time of a full epoch, extrapolated from the throughput if the run was truncated.
double estimate_epoch_seconds(const RunRecord& run) {
  return run.seconds_with_init("train") * static_cast<double>(run.knobs.at("samples")) /
         count_trained_samples(run);
}

void compare_times(Referee& referee, const std::string& starter, const std::string& exercise) {
  referee.report("peak_mib", peak_memory(), exercise);
  referee.report_speed_up("speed_up", {estimate_epoch_seconds, "s"}, {exercise, starter});
}

/// Only the full epoch's accuracy is scored, so a shorter run must train in the same way.
void verify_short_run(const Setup& setup, const LabelledImages& data, Referee& referee,
                      const std::string& name) {
  const RunRecord& run = referee.run(name);
  const int64_t full_run_batch_size = get_recorded_batch_size(referee.run("exercise"));
  if (get_recorded_batch_size(run) != std::min(full_run_batch_size, run.knobs.at("samples"))) {
    throw BadEvidence(
        "the batch size is {} in one run and {} in another. Every run must use the same batch "
        "size.",
        full_run_batch_size, get_recorded_batch_size(run));
  }
  audit_steps(setup, data, referee, name);
}

double get_operators_per_sample(const Referee& referee) {
  const RunRecord& run = referee.run("counted");
  const std::vector<double>& calls = run.series.at("operators");
  return std::reduce(calls.begin(), calls.end()) / count_trained_samples(run);
}

/// Operator calls are counted in the exercise's process, which can hide them. This lower bound is
/// one forward pass, one backward pass and one update per step.
double compute_min_operators_per_sample(const Setup& setup, const LabelledImages& data,
                                        int64_t batch_size) {
  const auto model = make_model(setup, data);
  const auto probe = make_probe("operators", setup.device());
  Series counts;
  probe->resume();
  model->forward(to_model_input(data.images.narrow(0, 0, 2), setup)).sum().backward();
  probe->after_step(counts);
  return (counts.at("operators").at(0) + 1) / static_cast<double>(batch_size);
}

void report_epoch_metrics(const Setup& setup, const LabelledImages& data, Referee& referee) {
  audit_steps(setup, data, referee, "exercise");
  compare_times(referee, "starter", "exercise");
  compare_accuracy(setup, data, referee);
}

void report_gpu_metrics(Referee& referee) {
  constexpr double kCifarImageCount = 50'000;
  const RunRecord& run = referee.run("exercise");
  referee.report("gpu_peak_mib", highest("tensor_mib", "MiB"));
  referee.report("warm_up_s", run.phase("warm-up").seconds);
  referee.report("cifar_epoch_s", estimate_epoch_seconds(run) * kCifarImageCount /
                                      static_cast<double>(run.knobs.at("samples")));
  if (referee.is_gpu_activity_missing()) {
    referee.cannot_tell("launches_per_sample", kGpuActivityMissingReason);
    return;
  }
  const Series& activity = referee.run("activity").series;
  referee.report("launches_per_sample",
                 activity.at(kGpuLaunches).at(0) / activity.at("batch_size").at(0));
}

}  // namespace

void evaluate_contract_trial(const Setup& setup, Referee& referee) {
  const RunRecord& run = referee.run("edges");
  const Tensors batches =
      make_batch_indices(setup, run.knobs.at("samples"), get_recorded_batch_size(run));
  const CheckSpec& gate = setup.lab().check("gradient_mismatch");
  double mismatch_count = 0;
  std::string note;
  // The last batch is the smallest, so its note is kept.
  for (const auto& [step, mismatch] :
       measure_gradient_mismatches(setup, setup.data(), referee, "edges")) {
    if (gate.bound.admits(mismatch)) continue;
    ++mismatch_count;
    note = fmt::format(
        "The update for a batch of {} has a gradient mismatch of {:.3g}; expected at most {}.",
        batches[step].numel(), mismatch, gate.bound.value);
  }
  referee.report(kEdgeInputs, mismatch_count, note);
}

void evaluate_timing_trial(const Setup& setup, Referee& referee) {
  verify_short_run(setup, setup.data(), referee, "short");
  compare_times(referee, "short-starter", "short");
}

void evaluate_epoch_trial(const Setup& setup, Referee& referee) {
  const LabelledImages data = setup.data();
  report_epoch_metrics(setup, data, referee);
  verify_short_run(setup, data, referee, "counted");
  const double lower_bound = compute_min_operators_per_sample(
      setup, data, get_recorded_batch_size(referee.run("counted")));
  referee.report("operators_per_sample", std::max(get_operators_per_sample(referee), lower_bound));
}

void evaluate_gpu_epoch_trial(const Setup& setup, Referee& referee) {
  report_epoch_metrics(setup, setup.data(), referee);
  report_gpu_metrics(referee);
}

void evaluate_observe_trial(const Setup& setup, Referee& referee) {
  if (setup.device().is_cuda()) report_gpu_metrics(referee);
  referee.report("operators_per_sample", get_operators_per_sample(referee));
  const RunRecord& run = referee.run("exercise");
  referee.report("batch_size", run.series.at("batch_size").at(0));
  referee.report("epoch_s", estimate_epoch_seconds(run));
  referee.report("images_per_s",
                 static_cast<double>(run.knobs.at("samples")) / estimate_epoch_seconds(run));
  referee.report("peak_mib", peak_memory());
  referee.report("accuracy",
                 measure_held_out_accuracy(setup, setup.data(), referee.evidence("exercise")));
}

}  // namespace clinic::workload
