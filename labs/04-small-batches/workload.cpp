// Lab 04: the training loop.
#include "workload.hpp"

#include "harness/runtime/training_state.hpp"

// A definition in the exercise overrides this weak symbol.
[[gnu::weak]] int64_t lab::gpu_batch_size() { return batch_size(); }

namespace clinic::workload {

int64_t get_training_sample_count(const Setup& setup) {
  const int64_t samples = setup.knob("samples");
  if (samples >= static_cast<int64_t>(setup.lab().samples)) {
    throw Error("the knob 'samples' must be less than {}", setup.lab().samples);
  }
  return samples;
}

Tensors make_batch_indices(const Setup& setup, int64_t samples, int64_t batch_size) {
  const torch::Tensor order = torch::tensor(setup.shuffled(samples));
  return order.slice(0, 0, setup.knob("max_steps") * batch_size).split(batch_size);
}

GradientAudit make_audit(const Setup& setup, int64_t max_audited_steps, const Tensors& batches) {
  constexpr int64_t kSampledSteps = 8;
  const int64_t steps = std::ssize(batches);
  return {setup, steps,
          steps <= max_audited_steps ? steps : std::min(max_audited_steps, kSampledSteps)};
}

std::shared_ptr<lab::ResNet> make_model(const Setup& setup, const LabelledImages& data) {
  setup.seed_torch();
  auto model =
      std::make_shared<lab::ResNet>(data.classes, setup.knob("width"), setup.knob("resnet18") > 0);
  model->to(setup.device());
  return model;
}

namespace {

int64_t exercise_batch_size = 0;

void query_batch_size(Device device) {
  exercise_batch_size = device == Device::kCuda ? lab::gpu_batch_size() : lab::batch_size();
}

int64_t get_effective_batch_size(const Setup& setup) {
  int64_t size = setup.knob("batch_size");
  if (size == 0) size = exercise_batch_size;
  if (size < 1) throw Error("the batch size is {}, and must be 1 or more", size);
  return std::min(size, get_training_sample_count(setup));
}

int64_t count_steps(const Setup& setup) {
  return std::ssize(
      make_batch_indices(setup, get_training_sample_count(setup), get_effective_batch_size(setup)));
}

/// Lets cuDNN load and select its kernels. It uses a scratch model and random data, so that the
/// exercise cannot do any of the epoch's work here.
void warm_up(const Setup& setup, const LabelledImages& data, const Tensors& batches) {
  const auto scratch_model = make_model(setup, data);
  const lab::Dataset noise{torch::randint_like(data.images, 256), torch::zeros_like(data.labels)};
  const auto trainer = lab::make_trainer(*scratch_model, noise, setup.device());
  for (int64_t step = 0; step < setup.knob("warm_up_steps"); ++step)
    trainer->step(batches.front(), 0);
  trainer->step(batches.back(), 0);
}

/// Returns the buffer in which a batch norm layer counts the model's passes in training mode.
torch::Tensor get_pass_counter(const lab::ResNet& model) {
  for (const auto& buffer : model.named_buffers()) {
    if (buffer.key().ends_with("num_batches_tracked")) return buffer.value();
  }
  throw Error("the model has no batch norm layer");
}

void train(const Setup& setup, Run& run) {
  LabelledImages data = setup.data();
  const int64_t samples = get_training_sample_count(setup);
  data.images = data.images.narrow(0, 0, samples).clone();
  data.labels = data.labels.narrow(0, 0, samples).clone();
  const auto model = make_model(setup, data);
  const Tensors batches = make_batch_indices(setup, samples, get_effective_batch_size(setup));
  const GradientAudit audit = make_audit(setup, setup.knob("audited_steps"), batches);
  run.record("batch_size", static_cast<double>(batches[0].numel()));
  audit.after_steps(run, 0, *model);

  run.phase("warm-up");
  if (setup.knob("warm_up_steps") > 0) warm_up(setup, data, batches);
  run.phase("train");
  const lab::Dataset dataset{data.images, data.labels};
  const torch::Tensor pass_counter = get_pass_counter(*model);
  std::unique_ptr<lab::Trainer> trainer;
  run.each_step([&](int64_t step) {
    if (step == 0) trainer = lab::make_trainer(*model, dataset, setup.device());
    trainer->step(batches.at(step),
                  static_cast<double>(step) / static_cast<double>(batches.size()));
    audit.after_steps(run, step + 1, *model);
    if (pass_counter.is_cpu())
      run.record("passes", static_cast<double>(*pass_counter.const_data_ptr<int64_t>()));
  });
  run.phase(kShutDownPhase);
  for (const auto& parameter : model->named_parameters()) {
    if (parameter->scalar_type() != torch::kFloat32)
      throw Error("the weights must stay float32, and {} has another type", parameter.key());
  }
  for (size_t step = 0; step < batches.size(); ++step) {
    const Seconds time = Milliseconds(run.step_milliseconds()[step]);
    run.record("samples_per_s", static_cast<double>(batches[step].numel()) / time.count());
  }
  run.save("final", weights_of(*model));
  run.save("order", batches);  // For the Python baseline of `bench`.
}

}  // namespace
}  // namespace clinic::workload

namespace clinic {

Workload define_workload() {
  return {.ask_exercise = workload::query_batch_size,
          .steps = workload::count_steps,
          .train = workload::train,
          .trials = {{kContractTrial, workload::evaluate_contract_trial},
                     {"epoch", workload::evaluate_epoch_trial},
                     {"timing", workload::evaluate_timing_trial},
                     {"gpu-epoch", workload::evaluate_gpu_epoch_trial},
                     {"observe", workload::evaluate_observe_trial}}};
}

}  // namespace clinic
