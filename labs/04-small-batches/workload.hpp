// Lab 04: declarations shared by workload.cpp and referee.cpp. Exercises use lab.hpp instead.
#pragma once

#include "harness/runtime/gradient_audit.hpp"
#include "harness/runtime/workload.hpp"
#include "lab.hpp"

namespace clinic::workload {

/// Returns the size of the training split. The remaining samples are held out for the referee.
int64_t get_training_sample_count(const Setup& setup);

/// Returns the sample indices of each batch. With tiny batches a GPU epoch would take minutes, so
/// the epoch is truncated to the knob `max_steps`.
Tensors make_batch_indices(const Setup& setup, int64_t samples, int64_t batch_size);

/// A run of more than `max_audited_steps` steps has batches that are too small to earn points.
/// Auditing every step would double the check's duration, so only a few steps are sampled.
GradientAudit make_audit(const Setup& setup, int64_t max_audited_steps, const Tensors& batches);

std::shared_ptr<lab::ResNet> make_model(const Setup& setup, const LabelledImages& data);

// Defined in referee.cpp, and registered by trial name in define_workload().
void evaluate_contract_trial(const Setup& setup, Referee& referee);
void evaluate_timing_trial(const Setup& setup, Referee& referee);
void evaluate_epoch_trial(const Setup& setup, Referee& referee);
void evaluate_gpu_epoch_trial(const Setup& setup, Referee& referee);
void evaluate_observe_trial(const Setup& setup, Referee& referee);

}  // namespace clinic::workload
