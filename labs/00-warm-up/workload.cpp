// Lab 00: calls the four functions, and saves their results.
#include "workload.hpp"

#include "lab.hpp"

namespace clinic::workload {

torch::Tensor make_images(const Setup& setup) {
  // Each image has a different brightness, so that all peaks are distinct.
  const torch::Tensor images = setup.data().images;
  return images / 255.0 * torch::linspace(0.5, 1, images.size(0)).view({-1, 1, 1, 1});
}

namespace {

/// Returns an empty tensor if the weight gradient of `layer` is undefined.
Tensors get_weight_gradient(const torch::nn::Conv2d& layer) {
  return {layer->weight.grad().defined() ? layer->weight.grad() : torch::empty(0)};
}

void call_each_function(const Setup& setup, Run& run) {
  run.each_step([&](int64_t /*step*/) {
    run.save("brightness", {torch::tensor(lab::brightness(make_images(setup)))});
    run.save("peaks", {torch::tensor(lab::peaks(make_images(setup)))});

    const torch::Tensor images = make_images(setup);
    run.save("top", {lab::dim_top_half(images)});
    run.save("images", {images});

    Layers layers(setup);
    const torch::Tensor loss =
        lab::imitation_loss(layers.student, layers.teacher, make_images(setup));
    if (loss.requires_grad()) loss.backward();
    run.save("student", get_weight_gradient(layers.student));
    run.save("teacher", get_weight_gradient(layers.teacher));
  });
}

}  // namespace
}  // namespace clinic::workload

namespace clinic {

Workload define_workload() {
  return {.steps = [](const Setup& /*setup*/) { return 1; },
          .train = workload::call_each_function,
          .trials = {{"observe", workload::evaluate_observe_trial}}};
}

}  // namespace clinic
