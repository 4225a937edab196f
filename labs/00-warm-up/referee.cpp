// Lab 00: the referee, which computes the metrics in lab.toml from each trial's runs.
#include "workload.hpp"

namespace clinic::workload {

void evaluate_observe_trial(const Setup& setup, Referee& referee) {
  const Evidence evidence = referee.evidence("exercise");
  const auto matches_expected = [&](const std::string& name, const torch::Tensor& expected) {
    const torch::Tensor actual = evidence.load(name);
    return actual.numel() == expected.numel() && actual.allclose(flatten({expected}), 1e-4, 1e-6);
  };
  // Reports 1 if all `conditions` hold, and otherwise 0 with the first failure's message.
  const auto report_task = [&](const char* task,
                               const std::vector<std::pair<bool, std::string>>& conditions) {
    const auto failure = std::ranges::find(conditions, false, &std::pair<bool, std::string>::first);
    referee.report(task, failure == conditions.end() ? 1 : 0,
                   failure == conditions.end() ? "" : failure->second);
  };

  const torch::Tensor images = make_images(setup);
  report_task("brightness",
              {{matches_expected("brightness", images.mean()),
                fmt::format("The expected result is {:.3f}.", images.mean().item<double>())}});
  const int64_t peak_count = evidence.load("peaks").numel();
  report_task("peaks",
              {{peak_count == images.size(0),
                fmt::format("It returned {} values for {} images.", peak_count, images.size(0))},
               {matches_expected("peaks", images.amax({1, 2, 3})),
                "The returned values are not the maximum of each image."}});
  report_task("dim_top_half",
              {{matches_expected("images", images), "It modified the caller's images."},
               {matches_expected("top", images.slice(2, 0, 16) / 2),
                "The result is not the first 16 rows divided by 2."}});

  Layers layers(setup);
  torch::mse_loss(layers.student(images), layers.teacher(images).detach()).backward();
  report_task("imitation_loss",
              {{evidence.load("student").numel() > 0, "The student layer has no gradient."},
               {evidence.load("teacher").numel() == 0, "The teacher layer has a gradient."},
               {matches_expected("student", layers.student->weight.grad()),
                "The student layer's gradient differs from that of the mean squared error."}});
}

}  // namespace clinic::workload
