// clinic run: shows the symptom and the evidence, without a verdict.
#include <fmt/ranges.h>

#include "harness/app/external_commands.hpp"
#include "harness/app/observation.hpp"
#include "harness/app/recording.hpp"
#include "harness/app/student_work.hpp"
#include "harness/cli/commands.hpp"
#include "harness/contract/subject_failure.hpp"

namespace clinic {
namespace {

constexpr size_t kMaxOutputLines = 200;

std::string render_footer(const LabSpec& lab, const Knobs& overrides, const fs::path& program) {
  std::vector<std::string> knobs;
  for (const auto& [name, value] : lab.resolve_knobs(overrides)) {
    if (lab.get_adjustable_knobs().contains(name))
      knobs.push_back(fmt::format("{}={}", name, value));
  }
  return '\n' +
         wrap_text(fmt::format("Knobs, for --set and --sweep: {}", fmt::join(knobs, " ")), 2) +
         fmt::format("  The program also runs alone, or under a profiler: {}\n",
                     format_path(program));
}

void observe_and_print(const RunCommandOptions& options, const LabSpec& spec) {
  const LabSpec& selected_spec = select_lab_spec(spec, options.session.run_options);
  const SweepSpec sweep =
      options.sweep.empty() ? SweepSpec{} : parse_sweep(options.sweep, selected_spec);
  require_result_file("--trace", options.trace_file);
  const auto recording = find_recording(spec, options.session.run_options.device);
  LabSession session(options.session, {spec}, options.variant, SessionMode::kObserve);
  session.print(wrap_text(selected_spec.scale_note, 0));

  PreparedLab& lab = session.labs().front();
  const Programs programs = session.prepare_programs(spec, options.variant);
  session.print(format_excerpt(programs.warnings, kMaxOutputLines));
  const fs::path program = options.variant == Variant::kExercise
                               ? save_program(programs.subject, spec, "exercise")
                               : programs.subject;

  LabObservations observed = observe_subjects(
      session, lab, sweep.values.empty() ? std::vector{programs} : std::vector<Programs>(),
      options.trace_file);
  if (sweep.values.empty()) {
    session.print(format_excerpt(observed.observations.front().output, kMaxOutputLines));
  } else {
    run_sweep(session, lab, programs, sweep, observed);
  }
  session.print(render_observations(observed, recording, session.palette()) +
                render_footer(selected_spec, options.session.run_options.knobs, program));
  if (!options.trace_file.empty()) {
    session.print(
        fmt::format("  Open {} at https://ui.perfetto.dev, which reads it in your browser.\n",
                    format_path(options.trace_file)));
  }
  session.write_json(std::vector{observed});
}

/// Builds without optimisation, and replaces this process with gdb.
[[noreturn]] void start_debugger(const RunCommandOptions& options, const LabSpec& lab) {
  const fs::path source = resolve_source(options.session, lab, options.variant);
  fs::path program;
  {  // The session must release its lock and temporary files before the process is replaced.
    LabSession session(options.session, {lab}, options.variant, SessionMode::kObserve);
    program =
        save_program(session.build_exercise(lab, source, {"-O0", "-g"}).subject, lab, "debug");
    session.print(fmt::format(
        "\ngdb stops at the first call of each function in {}, and at a crash or an exception.\n"
        "  next, step, continue, quit   move on\n"
        "  backtrace, frame N           list the calls, and go to one in your file\n"
        "  print NAME                   prints a variable\n"
        "  call clinic_show(TENSOR)     prints a tensor\n\n",
        format_path(source)));
  }
  replace_process(make_gdb_command(program, source, options.session.run_options));
}

}  // namespace

ExitStatus handle_run(const RunCommandOptions& options) {
  const Checkout& checkout = options.session.checkout;
  const RunOptions& run_options = options.session.run_options;
  const LabSpec lab = select_lab(checkout, options.lab_names);
  require_variant(checkout, {lab}, options.variant);
  require_settable_knobs(select_lab_spec(lab, run_options), run_options.knobs);
  if (const Workspace workspace = open_workspace(checkout); workspace.has_started(lab))
    set_current_lab(workspace, lab);
  try {
    if (options.debug) start_debugger(options, lab);
    observe_and_print(options, lab);
    return ExitStatus::kPass;
  } catch (const SubjectFailure& failure) {
    fmt::print("{}: {}\n{}", lab.id, sanitise_text(failure.what()),
               format_excerpt(failure.output, kMaxOutputLines));
    return ExitStatus::kFail;
  }
}

}  // namespace clinic
