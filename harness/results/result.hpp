// The results of judging or observing a lab. Every report is rendered from these.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/contract/lab_spec.hpp"
#include "harness/contract/protocol.hpp"

namespace clinic {

enum class Variant : uint8_t { kStarter, kExercise, kSolution };

constexpr const char* to_string(Variant variant) {
  if (variant == Variant::kStarter) return "starter";
  return variant == Variant::kExercise ? "exercise" : "solution";
}

enum class Status : uint8_t { kPass, kFail, kInconclusive, kNotApplicable };

constexpr const char* to_string(Status status) {
  if (status == Status::kPass) return "pass";
  if (status == Status::kFail) return "fail";
  return status == Status::kInconclusive ? "inconclusive" : "not_applicable";
}

struct CheckResult {
  CheckSpec spec;
  Status status = Status::kInconclusive;
  /// The median of a noisy number, or the worst of an exact one.
  std::optional<double> measured;
  std::vector<double> samples;
  std::string reason;
  bool needs_more_samples = false;  ///< Whether another repetition of its trial could decide it.
};

/// The per-step series of one run.
struct Trace {
  Variant variant;
  Series series;
  Device device = Device::kCpu;
};

struct LabResult {
  LabSpec lab;
  Variant subject = Variant::kExercise;
  Status verdict = Status::kFail;
  double score = 0;
  double max_score = 0;
  std::vector<CheckResult> checks;
  std::vector<Trace> traces;
  std::vector<std::string> notes;
  std::vector<AppliedCalibration> calibrations;
  std::set<std::string> unverified_steps;  ///< For the lab's author: a sentence for each run.
  std::string output;                      ///< The compiler's messages, or a failed run's output.
  double lost_share = 0;  ///< Fraction of run time lost to CPU contention, I/O or steal.
  bool is_built = false;
  Seconds build_time{0};
  Seconds elapsed{0};
};

/// One variant's symptom, without a verdict.
struct Observation {
  Variant variant;
  std::vector<Measurement> figures;
  std::vector<Trace> traces;
  std::string output;  ///< The program's output.

  std::optional<double> figure(const std::string& name) const {
    const auto measurement = std::ranges::find(figures, name, &Measurement::name);
    return measurement == figures.end() ? std::nullopt : measurement->value;
  }
};

/// One variant's observations, at several values of a knob.
struct Sweep {
  std::string knob;
  std::vector<std::pair<int64_t, Observation>> points;
};

struct LabObservations {
  LabSpec lab;
  std::vector<Observation> observations;
  std::vector<std::string> notes;
  Sweep sweep;

  std::vector<Trace> traces() const {
    std::vector<Trace> all;
    for (const Observation& each : observations)
      all.insert(all.end(), each.traces.begin(), each.traces.end());
    return all;
  }
};

/// An observation of the starter that was recorded on other hardware.
struct Recording {
  std::string hardware;
  LabObservations observed;
};

}  // namespace clinic
