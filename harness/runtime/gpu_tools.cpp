#include "harness/runtime/gpu_tools.hpp"

#include <ATen/autocast_mode.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <torch/cuda.h>

#include "harness/runtime/cuda_backend.hpp"
#include "platform/units.hpp"

namespace lab {
namespace {

c10::Stream get_current_stream(torch::Device device) {
  return c10::impl::VirtualGuardImpl(device.type()).getStream(device);
}

c10::Stream get_pool_stream(torch::Device device) {
  return c10::impl::VirtualGuardImpl(device.type()).getStreamFromGlobalPool(device);
}

}  // namespace

Timestamp::Timestamp(torch::Device device) {
  if (!device.is_cuda()) return;
  // libtorch's default event has timing disabled. Later versions call this flag TIMING.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  event_ = std::make_shared<c10::Event>(device.type(), c10::EventFlag::BACKEND_DEFAULT);
#pragma GCC diagnostic pop
  event_->record(get_current_stream(device));
}

double Timestamp::ms_since(const Timestamp& earlier) const {
  TORCH_CHECK(!event_ == !earlier.event_, "two Timestamps of different devices were compared");
  if (!event_) return clinic::Milliseconds(host_time_ - earlier.host_time_).count();
  earlier.event_->synchronize();
  event_->synchronize();
  return earlier.event_->elapsedTime(*event_);
}

SideStream::SideStream(torch::Device device) {
  if (!device.is_cuda()) return;
  // The allocator caches memory per stream, so each thread reuses one stream.
  thread_local const c10::Stream thread_stream = get_pool_stream(device);
  guard_.reset_stream(thread_stream);
}

SideStream::~SideStream() {
  if (const auto stream = guard_.current_stream()) stream->synchronize();
}

void SideStream::hand_over(const torch::Tensor& tensor) const {
  const auto outer_stream = guard_.original_stream();
  if (outer_stream && tensor.is_cuda()) tensor.record_stream(*outer_stream);
}

torch::ScalarType fastest_precision(torch::Device device) {
  if (!device.is_cuda()) return torch::kFloat32;
  return clinic::cuda::get_backend().supports_bfloat16() ? torch::kBFloat16 : torch::kFloat16;
}

Autocast::Autocast(torch::Device device, torch::ScalarType precision)
    : device_type_(device.type()),
      was_enabled_(at::autocast::is_autocast_enabled(device_type_)),
      previous_precision_(at::autocast::get_autocast_dtype(device_type_)) {
  at::autocast::set_autocast_enabled(device_type_, precision != torch::kFloat32);
  at::autocast::set_autocast_dtype(device_type_, precision);
}

Autocast::~Autocast() {
  // The cache holds converted weights, which the next update makes stale.
  at::autocast::clear_cache();
  at::autocast::set_autocast_enabled(device_type_, was_enabled_);
  at::autocast::set_autocast_dtype(device_type_, previous_precision_);
}

void GraphedStep::operator()() {
  // Libraries select kernels and allocate workspaces on first use, which cannot be captured.
  constexpr int kCallsBeforeCapture = 3;
  if (!device_.is_cuda()) {
    work_();
    return;
  }
  if (!replay_) {
    if (!stream_) stream_ = get_pool_stream(device_);
    const c10::StreamGuard guard(*stream_);
    torch::cuda::synchronize();
    if (call_count_++ < kCallsBeforeCapture) {
      work_();
      torch::cuda::synchronize();
      return;
    }
    replay_ = clinic::cuda::get_backend().capture_graph(work_);
  }
  replay_();
}

}  // namespace lab
