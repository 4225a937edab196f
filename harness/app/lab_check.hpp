// Checks a lab by the course's scoring, and retries a check whose score is unsettled.
#pragma once

#include "harness/app/lab_session.hpp"

namespace clinic {

/// The maximum number of checks of an exercise whose score stays unsettled. Each uses the next
/// seed.
constexpr int kMaxAttempts = 3;

/// Judges `variant` and scores it by the course file. Records the result of a student's own
/// exercise in its history. Throws Error for a GPU error.
LabResult check_variant(LabSession& session, PreparedLab& lab, Variant variant);

/// Checks the exercise until its score is settled, at most kMaxAttempts times. Prints each result
/// and returns the last.
LabResult check_until_settled(SessionOptions options, const LabSpec& lab);

}  // namespace clinic
