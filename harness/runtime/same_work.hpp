// Verifies a short run by comparing its evidence with that of a starter run with the same seed and
// knobs. Beyond a few dozen steps, rounding errors grow too large: see replay.hpp.
#pragma once

#include <torch/nn/module.h>

#include "harness/runtime/referee.hpp"
#include "harness/runtime/run.hpp"

namespace clinic {

/// Returns the parameters and buffers of `model` by name.
std::map<std::string, torch::Tensor> get_named_weights(const torch::nn::Module& model);

/// For the run: calls `take_step` for every step, begins the phase "shut-down", and saves the
/// change in each parameter and buffer of `model`.
void train_and_save(Run& run, const torch::nn::Module& model, const PhaseStarts& phases,
                    const std::function<void(int64_t step)>& take_step);

/// For the referee: reports "update_distance", the maximum over the model's tensors of
/// norm(exercise's change - starter's change) / norm(starter's change).
void compare_updates(Referee& referee, const RunPair& runs = {});

/// For the referee: reports "output_error" for the evidence `name`: max(abs(exercise - starter)) /
/// max(abs(starter)).
void compare_outputs(Referee& referee, const std::string& name, const RunPair& runs = {});

}  // namespace clinic
