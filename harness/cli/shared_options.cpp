#include "harness/cli/shared_options.hpp"

#include <fmt/format.h>

#include <random>

namespace clinic {
namespace {

constexpr const char* kLabHelp = "A lab's number or name, such as 1, 01 or its directory's name";

}  // namespace

uint64_t generate_seed() {
  constexpr uint64_t kSeedCount = 1'000'000'000;
  return std::random_device()() % kSeedCount;
}

CLI::Option* add_labs_argument(Subcommand& command, LabNames& lab_names) {
  return command.app().add_option("LAB", lab_names, kLabHelp);
}

void add_single_lab_options(Subcommand& command, LabNames& lab_names, Checkout& checkout) {
  command.app()
      .add_option("LAB", lab_names, fmt::format("{} (default: the one that you are on)", kLabHelp))
      ->expected(1);
  add_work_option(command, checkout);
}

void add_lab_filter_option(Subcommand& command, LabNames& lab_names, const char* names) {
  command.app().add_option(names, lab_names, "Only these labs of the course")->delimiter(',');
}

void add_output_file_option(Subcommand& command, fs::path& file, const char* default_name) {
  command.app().add_option("--out", file,
                           fmt::format("The file to write (default: {})", default_name));
}

void add_course_option(Subcommand& command, Checkout& checkout) {
  const auto file = std::make_shared<fs::path>();
  command.app().add_option(
      "--course", *file,
      "The course file (default: $CLINIC_COURSE, or course.toml in the checkout)");
  command.add_post_parse_step([file, &checkout] {
    if (!file->empty()) set_course_file(checkout, *file);
  });
}

void add_work_option(Subcommand& command, Checkout& checkout) {
  command.app().add_option("--work", checkout.work_directory,
                           "The work directory (default: $CLINIC_WORK, or work/ in the checkout)");
}

void add_device_option(Subcommand& command, Device& device) {
  const auto name = std::make_shared<std::string>(to_string(Device::kCpu));
  command.app()
      .add_option("--device", *name, "cpu (the default), or cuda for an NVIDIA GPU")
      ->envname("CLINIC_DEVICE");
  command.add_post_parse_step([name, &device] { device = parse_device(*name); });
}

void add_json_option(Subcommand& command, fs::path& file) {
  command.app().add_option("--json", file, "Also write the result to this file");
}

void add_run_options(Subcommand& command, RunOptions& run_options) {
  run_options.seed = generate_seed();
  command.app().add_option(
      "--dataset", run_options.dataset,
      "A name from ./clinic data list, or a directory or archive of CIFAR-10 binary "
      "files, IDX files or images by class");
  add_device_option(command, run_options.device);
  command.app().add_option("--seed", run_options.seed,
                           "Decides data and weights (default: a new one)");
}

void record_explicit_seed(Subcommand& command, bool& has_explicit_seed) {
  const CLI::Option* seed = command.app().get_option("--seed");
  command.add_post_parse_step(
      [seed, &has_explicit_seed] { has_explicit_seed = seed->count() > 0; });
}

void add_variant_options(Subcommand& command, Variant& variant) {
  const auto add_variant_flag = [&](Variant value) {
    return command.app().add_flag_callback(
        fmt::format("--{}", to_string(value)), [&variant, value] { variant = value; },
        fmt::format("Use the lab's {} instead of your exercise", to_string(value)));
  };
  CLI::Option* starter = add_variant_flag(Variant::kStarter);
  add_variant_flag(Variant::kSolution)->excludes(starter);
}

void add_trust_options(Subcommand& command, TrustLevel& trust_level) {
  const auto is_untrusted = std::make_shared<bool>(false);
  const auto is_only_submission = std::make_shared<bool>(false);
  command.app().add_flag("--untrusted", *is_untrusted,
                         "The code is someone else's: refuse unless it can be sandboxed");
  command.app()
      .add_flag("--one-submission", *is_only_submission,
                "The same, in a container that holds nothing else, so no file needs hiding")
      ->envname("CLINIC_ONE_SUBMISSION");
  command.add_post_parse_step([is_untrusted, is_only_submission, &trust_level] {
    if (*is_untrusted) trust_level = TrustLevel::kOther;
    if (*is_only_submission) trust_level = TrustLevel::kOtherInOwnContainer;
  });
}

void forward_remaining_arguments(Subcommand& command, std::vector<std::string>& arguments) {
  const CLI::App* app = command.app().prefix_command();
  command.add_post_parse_step([app, &arguments] { arguments = app->remaining(); });
}

}  // namespace clinic
