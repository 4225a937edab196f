// Binds CLI11 subcommands to their options structs and handlers.
#pragma once

#include <CLI/CLI.hpp>

#include <functional>
#include <map>
#include <memory>

#include "harness/app/exit_status.hpp"

namespace clinic {

/// One command of the command line.
class Subcommand {
 public:
  Subcommand(CLI::App& app, std::function<ExitStatus()> handler)
      : app_(app), handler_(std::move(handler)) {}

  CLI::App& app() { return app_; }

  /// Registers a conversion that runs after parsing, if this command is selected. So --help and
  /// syntax errors take precedence over an error in it.
  void add_post_parse_step(std::function<void()> step) {
    post_parse_steps_.push_back(std::move(step));
  }

  /// Runs the post-parse steps in order, and then the handler.
  ExitStatus execute() const;

 private:
  CLI::App& app_;
  std::function<ExitStatus()> handler_;
  std::vector<std::function<void()>> post_parse_steps_;
};

class Parser {
 public:
  template <typename Options>
  using Handler = ExitStatus (*)(const Options&);

  Parser();

  CLI::App& root() { return root_; }

  /// Sets the handler of `app`. Returns the command and its options, which this parser owns.
  template <typename Options>
  std::pair<Subcommand&, Options&> set_handler(CLI::App& app, Handler<Options> handler) {
    const auto options = std::make_shared<Options>();
    const auto entry =
        commands_.try_emplace(&app, app, [handler, options] { return handler(*options); });
    return {entry.first->second, *options};
  }

  /// Adds a command under `parent`, or at the top level, and returns what set_handler() does.
  template <typename Options>
  std::pair<Subcommand&, Options&> add_command(const std::string& name, const std::string& help,
                                               Handler<Options> handler,
                                               CLI::App* parent = nullptr) {
    return set_handler(*(parent != nullptr ? *parent : root_).add_subcommand(name, help), handler);
  }

  /// Parses the arguments and executes the selected command. Throws Error for a syntax error.
  ExitStatus dispatch(int argc, char** argv);

 private:
  CLI::App root_{"Torch Clinic: labs in training performance.", "./clinic"};
  std::map<const CLI::App*, Subcommand> commands_;
};

}  // namespace clinic
