// A function to call from gdb, which cannot print a tensor's values.
#include <torch/types.h>

#include <iostream>

extern "C" void clinic_show(const torch::Tensor& tensor) {
  constexpr int64_t kMaxElements = 32;
  if (!tensor.defined()) {
    std::cout << "an undefined tensor\n" << std::flush;
    return;
  }
  const torch::Tensor leading_values = tensor.detach()
                                           .reshape(-1)
                                           .slice(0, 0, kMaxElements)
                                           .to(torch::kCPU, torch::kFloat64)
                                           .contiguous();
  std::cout << tensor.scalar_type() << ' ' << tensor.sizes() << " on " << tensor.device()
            << (tensor.requires_grad() ? ", requires grad" : "") << "\n"
            << c10::ArrayRef(leading_values.data_ptr<double>(), leading_values.numel())
            << (tensor.numel() > kMaxElements ? " ...\n" : "\n") << std::flush;
}
