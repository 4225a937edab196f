// Lab 50: the model, the training loop and the referee.
#include "harness/runtime/workload.hpp"

#include "lab.hpp"

namespace clinic {
namespace {

void train(const Setup& setup, Run& run) {
  const LabelledImages data = setup.data();
  const int64_t batch_size = setup.knob("batch_size");
  setup.seed_torch();
  torch::nn::Linear model(data.images[0].numel(), data.classes);
  model->to(setup.device());
  torch::optim::SGD optimizer(model->parameters(), 0.05);

  train_and_save(run, *model, {{0, "warm-up"}, {2, "train"}}, [&](int64_t step) {
    const auto [images, labels] = data.take(step * batch_size, batch_size, setup.device());
    optimizer.zero_grad();
    torch::nn::functional::cross_entropy(model(lab::centre_rows(images).flatten(1)), labels)
        .backward();
    optimizer.step();
  });
}

void referee_observe(const Setup& /*setup*/, Referee& referee) {
  referee.report("step_ms", typical(kStepSeries, "ms"));
  referee.report("operators", highest("operators", "calls"), "counted");
}

void referee_compare(const Setup& setup, Referee& referee) {
  referee_observe(setup, referee);
  compare_updates(referee);
  compare_updates(referee, {"counted"});
  referee.report_speed_up("speed_up", seconds_in("train"));
}

}  // namespace

Workload define_workload() {
  return {.train = train, .trials = {{"compare", referee_compare}, {"observe", referee_observe}}};
}

}  // namespace clinic
