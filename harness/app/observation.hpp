// Runs a lab's observe trial, once or for each value of a knob.
#pragma once

#include "harness/app/lab_session.hpp"

namespace clinic {

/// Runs the observe trial with each of `subjects`. Writes the last one's trace to `trace_file`,
/// unless that is empty.
LabObservations observe_subjects(LabSession& session, PreparedLab& lab,
                                 const std::vector<Programs>& subjects,
                                 const fs::path& trace_file = {});

/// Adds one point to `observed` for each value of `sweep`. If `subject` fails at a value, adds a
/// note and continues.
void run_sweep(LabSession& session, PreparedLab& lab, const Programs& subject,
               const SweepSpec& sweep, LabObservations& observed);
/// Runs the sweep of the lab's lab.toml, if it has one.
void run_default_sweep(LabSession& session, PreparedLab& lab, const Programs& subject,
                       LabObservations& observed);

/// Parses "workers=2,4,11", or a bare knob name if `lab` has default sweep values for it. Throws
/// Error if `text` is malformed, or if users may not set the knob.
SweepSpec parse_sweep(const std::string& text, const LabSpec& lab);
/// Throws Error if `overrides` has a knob that `lab` lacks, or that users may not set.
void require_settable_knobs(const LabSpec& lab, const Knobs& overrides);

}  // namespace clinic
