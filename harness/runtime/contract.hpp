// The contract trial: compares an exercise with the starter on small, seeded edge inputs.
//
// A lab's Workload::contract runs twice with the same seed. In the exercise's program it saves each
// value. In the referee, which is the starter's program, it compares each value with the saved one.
#pragma once

#include <torch/nn/module.h>
#include <torch/types.h>

#include <functional>

#include "harness/runtime/referee.hpp"

namespace clinic {

/// The norm of the elementwise errors in excess of `absolute` must be at most `relative` times the
/// norm of the starter's values. The default requires exact equality.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

/// Returns a copy of `tensor` in which no dimension has its default stride.
torch::Tensor make_non_contiguous(const torch::Tensor& tensor);

class Contract {
 public:
  enum class Mode : uint8_t { kSave, kCompare };

  Contract(Mode mode, Evidence evidence) : mode_(mode), evidence_(std::move(evidence)) {}

  /// Starts the next test case, with a `description` such as "a batch of 7". Order cases by size,
  /// because only the first mismatch is shown. Reseeds libtorch, so that an exercise's use of
  /// random numbers changes no input.
  void begin_case(const std::string& description);

  /// Requires `value` to have the starter's shape, and the starter's values within `tolerance`.
  void expect_same(const std::string& name, const torch::Tensor& value, Tolerance tolerance = {});

  /// Calls `step`, which must change each parameter and buffer of `model` as with the starter.
  void expect_same_update(const torch::nn::Module& model, const std::function<void()>& step);

  /// For the referee: reports "edge_inputs", the number of inputs that differ.
  void report(Referee& referee) const;

 private:
  void add_difference(const std::string& difference);

  Mode mode_;
  Evidence evidence_;
  uint64_t seed_ = torch::randint(INT32_MAX, {}, torch::kInt64).item<int64_t>();
  std::string description_;
  int64_t value_count_ = 0;
  bool case_differs_ = false;
  int differing_case_count_ = 0;
  std::string first_difference_;
};

}  // namespace clinic
