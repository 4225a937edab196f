#include "harness/runtime/gpu_smoke_test.hpp"

#include <torch/torch.h>

#include "harness/probes/gpu_activity_probe.hpp"
#include "harness/runtime/gpu_tools.hpp"
#include "platform/error.hpp"

namespace clinic {
namespace {

void begin_step(std::string_view name) { fmt::print(stderr, "{}{}\n", kSmokeStepTag, name); }

void require_same_as_cpu(torch::Device device, torch::Tensor (*compute)(const torch::Tensor&)) {
  constexpr double kTf32Tolerance = 0.01;
  const torch::Tensor input = torch::rand({8, 8, 8, 8}) + 2;
  if (!compute(input.to(device)).cpu().allclose(compute(input), kTf32Tolerance))
    throw Error("the GPU's result differs from the CPU's");
}

void replay_graph(torch::Device device) {
  constexpr int kCallCount = 6;
  const torch::Tensor counter = torch::zeros({}, device);
  lab::GraphedStep increment(device, [&] { counter.add_(1); });
  for (int call = 0; call < kCallCount; ++call) increment();
  if (const int count = counter.item<int>(); count != kCallCount)
    throw Error("{} calls of a CUDA graph took effect {} times", kCallCount, count);
}

void record_activity(torch::Device device) {
  const auto probe = make_gpu_activity_probe(device);
  Series series;
  probe->before_steps();
  probe->resume();
  torch::ones({}, device).item<float>();
  probe->pause();
  probe->after_step(series);
  probe->after_steps(series);
  if (series.contains(kGpuActivityMissing)) throw Error("CUPTI recorded no GPU activity");
}

}  // namespace

void run_gpu_smoke_test(const std::function<c10::Device()>& initialize_device) {
  begin_step("context");
  const torch::Device device = initialize_device();
  begin_step("cuBLAS");
  require_same_as_cpu(device, [](const torch::Tensor& x) { return x.matmul(x); });
  begin_step("cuDNN");
  if (!torch::cuda::cudnn_is_available()) throw Error("this libtorch has no cuDNN");
  require_same_as_cpu(device, [](const torch::Tensor& x) { return torch::conv2d(x, x, {}, 1, 1); });
  begin_step("NVRTC");
  // libtorch compiles this operator's kernel at run time.
  require_same_as_cpu(device, [](const torch::Tensor& x) { return x.digamma(); });
  begin_step("graph capture");
  replay_graph(device);
  begin_step("CUPTI");
  record_activity(device);
}

}  // namespace clinic
