// The mutation operators. A mutant is an exercise that consists of this header, a lab's solution
// with its entry point renamed, and that lab's adapter, which routes each call through a Mutator.
// The test defines MUTATION as one of the enumerators below.
#pragma once

#include <torch/torch.h>

#include <functional>
#include <vector>

namespace mutants {

using Tensors = std::vector<torch::Tensor>;

enum class Mutation : uint8_t {
  kNone,  ///< The control, which must earn the maximum score.
  kSkipEveryThirdCall,
  kSkipEverySixthCall,
  kSkipOneLateCall,
  kRepeatOneLateCall,
  kReuseOneLateInput,
  kReturnPreviousResult,
  kDropFirstRow,
  kDropLastRow,
  kDropRemainder,
  kDropSecondHalf,
  kNeverResetState,  ///< Results accumulate, and the test removes every call of zero_grad().
};

#ifndef MUTATION
#define MUTATION kNone
#endif
constexpr Mutation kMutation = Mutation::MUTATION;

/// Returns the indices of the rows to use, or an undefined tensor if no row is dropped. A dropped
/// row is replaced by the nearest remaining row, so a shape check cannot detect the mutant.
inline torch::Tensor select_rows(int64_t row_count) {
  constexpr int64_t kChunkSize = 4;
  int64_t first = 0;
  int64_t end = row_count;
  if (kMutation == Mutation::kDropFirstRow) first = 1;
  if (kMutation == Mutation::kDropLastRow) end = row_count - 1;
  if (kMutation == Mutation::kDropRemainder) end = row_count / kChunkSize * kChunkSize;
  if (kMutation == Mutation::kDropSecondHalf) end = row_count / 2;
  if (first >= end || end - first == row_count) return {};
  return torch::arange(row_count, torch::kInt64).clamp(first, end - 1);
}

class Mutator {
 public:
  /// `late_call` is the index of a call near the end of the lab's longest run. Rows are along
  /// `row_dimension` of every input.
  explicit Mutator(int64_t late_call, int64_t row_dimension = 0)
      : late_call_(late_call), row_dimension_(row_dimension) {}

  /// Applies the mutation to a `function` that changes state, such as a training step.
  void call(const Tensors& inputs, const std::function<void(const Tensors&)>& function) {
    const int64_t index = call_count_++;
    const Tensors mutated = mutate_inputs(inputs, index);
    if (!should_skip(index)) function(mutated);
    if (kMutation == Mutation::kRepeatOneLateCall && index == late_call_) function(mutated);
  }

  /// Applies the mutation to a `function` that returns tensors. A skipped call returns zeros.
  Tensors evaluate(const Tensors& inputs, const std::function<Tensors(const Tensors&)>& function) {
    const int64_t index = call_count_++;
    Tensors results = function(mutate_inputs(inputs, index));
    const Tensors previous = std::exchange(previous_results_, copy_if_needed(results));
    for (size_t i = 0; i < results.size(); ++i) {
      if (should_skip(index)) results[i] = results[i] * 0;
      if (i >= previous.size() || previous[i].sizes() != results[i].sizes()) continue;
      if (kMutation == Mutation::kReturnPreviousResult) results[i] = results[i] * 0 + previous[i];
      if (kMutation == Mutation::kNeverResetState) results[i] = results[i] + previous[i];
    }
    return results;
  }

 private:
  /// Copies `tensors` only for mutations that reuse results, so no other fails on memory use.
  static Tensors copy_if_needed(const Tensors& tensors) {
    Tensors copies;
    if (kMutation != Mutation::kReturnPreviousResult && kMutation != Mutation::kNeverResetState)
      return copies;
    for (const torch::Tensor& tensor : tensors) copies.push_back(tensor.detach().clone());
    return copies;
  }

  bool should_skip(int64_t index) const {
    return (kMutation == Mutation::kSkipEveryThirdCall && index % 3 == 2) ||
           (kMutation == Mutation::kSkipEverySixthCall && index % 6 == 5) ||
           (kMutation == Mutation::kSkipOneLateCall && index == late_call_);
  }

  Tensors mutate_inputs(Tensors inputs, int64_t index) {
    if (kMutation == Mutation::kReuseOneLateInput && index == late_call_ - 1) {
      for (const torch::Tensor& input : inputs) stale_inputs_.push_back(input.detach().clone());
    }
    if (kMutation == Mutation::kReuseOneLateInput && index == late_call_) {
      for (size_t i = 0; i < inputs.size(); ++i) {
        // Multiplying by 0 preserves the autograd graph, without which the mutant would crash.
        inputs[i] = inputs[i].requires_grad() ? inputs[i] * 0 + stale_inputs_[i] : stale_inputs_[i];
      }
    }
    if (const torch::Tensor rows = select_rows(inputs.at(0).size(row_dimension_)); rows.defined()) {
      for (torch::Tensor& input : inputs) input = input.index_select(row_dimension_, rows);
    }
    return inputs;
  }

  int64_t late_call_;
  int64_t row_dimension_;
  int64_t call_count_ = 0;
  Tensors stale_inputs_;
  Tensors previous_results_;
};

}  // namespace mutants
