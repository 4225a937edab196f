// clinic watch: checks an exercise each time that it is saved.
#include <fmt/format.h>

#include <cctype>

#include "harness/app/exercise_watcher.hpp"
#include "harness/app/kit_build.hpp"
#include "harness/app/student_work.hpp"
#include "harness/cli/commands.hpp"
#include "harness/report/text.hpp"
#include "platform/error.hpp"
#include "platform/keyboard.hpp"

namespace clinic {
namespace {

constexpr Milliseconds kPollInterval{120};

class WatchLoop {
 public:
  explicit WatchLoop(const WatchOptions& options)
      : options_(options), checkout_(options.selection.checkout) {
    open_lab(select_lab(checkout_, options.selection.lab_names));
  }
  WatchLoop(const WatchLoop&) = delete;
  WatchLoop& operator=(const WatchLoop&) = delete;
  ~WatchLoop() { cancel_command(); }

  /// Handles one key press or poll interval. Returns false once the student has asked to quit.
  bool process_events() {
    const char key = static_cast<char>(
        std::tolower(static_cast<unsigned char>(keyboard_.read(kPollInterval).value_or(' '))));
    if (key == 'q' || key == kEndOfText) return false;
    try {
      handle_key(key);
    } catch (const Error& error) {
      print_line(sanitise_text(error.what()));
    }
    if (child_ && child_->poll(Milliseconds(0))) {
      child_.reset();
      print_key_help();
    }
    if (watcher_.value().poll_change()) restart_check();
    return true;
  }

 private:
  static constexpr char kEndOfText = '\004';  // Ctrl-D

  void open_lab(const LabSpec& lab) {
    cancel_command();
    lab_ = lab;
    watcher_.emplace(workspace_, lab);
    if (workspace_.start_lab(lab))
      print_line(fmt::format("Created {}", format_path(workspace_.get_exercise_path(lab))));
    activate_lab(checkout_, lab);
    print_line(fmt::format("Watching {}. The task is in {}.",
                           format_path(workspace_.get_exercise_path(lab)),
                           format_path(lab.directory / "README.md")));
    print_key_help();
    // Built in this process, so that a save does not cancel the build.
    ProgressIndicator progress;
    build_targets(checkout_, {lab.id + "-starter"}, progress);
    watcher_->reset_baseline();
    start_command("check");
  }

  void handle_key(char key) {
    if (key == 'c') start_command("check");
    if (key == 'r') start_command("run");
    if (key == 'h' || key == 's' || key == 'l') {
      print_line("");
      const LabSelection selection{checkout_, {lab_.id}};
      if (key == 'h') handle_hint(selection);
      if (key == 's') handle_solution({selection, options_.run_options.device});
      if (key == 'l') handle_list(checkout_);
      print_key_help();
    }
    if (key == 'n') open_next_lab();
  }

  void open_next_lab() {
    set_current_lab(workspace_, lab_);
    const CourseProgress overview = open_overview(checkout_);
    const LabProgress* next = overview.find_next_lab();
    if (next == nullptr) throw Error("Every graded lab is passed: ./clinic submit packs them.");
    if (next->lab.id == lab_.id) {
      throw Error("{} is not passed yet. To skip it, quit and name another lab.", lab_.id);
    }
    open_lab(next->lab);
  }

  void restart_check() {
    const bool was_busy = child_.has_value();
    cancel_command();
    print_line(palette_(TextStyle::kBold,
                        was_busy ? "\nSaved again, so the earlier run is cancelled." : "\nSaved."));
    start_command("check");
  }

  void start_command(const std::string& command) {
    cancel_command();
    const RunOptions& run_options = options_.run_options;
    Command child{
        .arguments = {get_build_root() / "clinic", command, lab_.id, "--work", workspace_.root(),
                      "--dataset", run_options.dataset, "--device", to_string(run_options.device)},
        .inherits_output = true};
    if (options_.has_explicit_seed)
      child.arguments.insert(child.arguments.end(), {"--seed", std::to_string(run_options.seed)});
    child_.emplace(child);
  }

  /// Sends SIGTERM first, so that the child can remove its temporary files.
  void cancel_command() {
    if (child_) child_->terminate_gracefully();
    child_.reset();
  }

  void print_key_help() const {
    const bool passed = read_history(workspace_, lab_).has_passed;
    print_line(palette_(TextStyle::kBold,
                        fmt::format("\nSave to check.  h hint  r run  c check  l list{}{}  q quit",
                                    passed && has_solution(checkout_, lab_) ? "  s solution" : "",
                                    passed ? "  n next lab" : "")));
  }

  /// Overwrites any progress line of the child process.
  static void print_line(const std::string& text) {
    fmt::print("{}{}\n", is_terminal(stdout) ? kEraseLine : "", text);
    std::fflush(stdout);
  }

  WatchOptions options_;
  Checkout checkout_;
  Workspace workspace_ = open_writable_workspace(checkout_);
  Palette palette_ = get_palette(stdout);
  Keyboard keyboard_;
  LabSpec lab_;
  std::optional<ExerciseWatcher> watcher_;
  std::optional<Process> child_;
};

}  // namespace

ExitStatus handle_watch(const WatchOptions& options) {
  detect_machine(options.run_options.device);  // Throws if the GPU is unusable.
  WatchLoop loop(options);
  while (loop.process_events()) {
  }
  return ExitStatus::kPass;
}

}  // namespace clinic
