#include "harness/cli/parser.hpp"

#include "platform/error.hpp"

namespace clinic {

ExitStatus Subcommand::execute() const {
  for (const auto& step : post_parse_steps_) step();
  return handler_();
}

Parser::Parser() {
  root_.require_subcommand(0, 1);
  root_.footer("With no command, it says where you are and what to do next.");
  root_.set_version_flag("--version", "Torch Clinic " CLINIC_VERSION);
}

ExitStatus Parser::dispatch(int argc, char** argv) {
  try {
    root_.parse(argc, argv);
  } catch (const CLI::Success& help) {
    root_.exit(help);
    return ExitStatus::kPass;
  } catch (const CLI::ParseError& error) {
    throw Error("{} (see ./clinic --help)", error.what());
  }
  const CLI::App* selected = &root_;
  while (!selected->get_subcommands().empty()) selected = selected->get_subcommands().front();
  return commands_.at(selected).execute();
}

}  // namespace clinic
