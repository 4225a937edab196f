// The options that several commands have. Each function binds them to its reference parameters,
// which must outlive `command`.
#pragma once

#include "harness/app/lab_session.hpp"
#include "harness/cli/parser.hpp"

namespace clinic {

using LabNames = std::vector<std::string>;

uint64_t generate_seed();

/// Adds the positional LAB, with any number of values.
CLI::Option* add_labs_argument(Subcommand& command, LabNames& lab_names);
/// Adds the positional LAB, with at most one value, and --work.
void add_single_lab_options(Subcommand& command, LabNames& lab_names, Checkout& checkout);
/// Adds an option called `names` that takes a comma-separated list of labs.
void add_lab_filter_option(Subcommand& command, LabNames& lab_names, const char* names = "--labs");
/// Adds --out. `default_name` is only for the help.
void add_output_file_option(Subcommand& command, fs::path& file, const char* default_name);
void add_course_option(Subcommand& command, Checkout& checkout);
void add_work_option(Subcommand& command, Checkout& checkout);
void add_device_option(Subcommand& command, Device& device);
void add_json_option(Subcommand& command, fs::path& file);
/// Adds --dataset, --device and --seed, whose default is random.
void add_run_options(Subcommand& command, RunOptions& run_options);
/// Sets `has_explicit_seed` if --seed is given. Call add_run_options() first.
void record_explicit_seed(Subcommand& command, bool& has_explicit_seed);
/// Adds --starter and --solution.
void add_variant_options(Subcommand& command, Variant& variant);
/// Adds --untrusted and --one-submission. With neither, `trust_level` keeps its value.
void add_trust_options(Subcommand& command, TrustLevel& trust_level);
/// Stores all arguments from the first unrecognised one in `arguments`.
void forward_remaining_arguments(Subcommand& command, std::vector<std::string>& arguments);

}  // namespace clinic
