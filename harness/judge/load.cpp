#include "harness/judge/load.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

#include "harness/contract/quantile.hpp"
#include "platform/files.hpp"
#include "platform/interrupt.hpp"
#include "platform/process_stats.hpp"

namespace clinic {
namespace {

/// A smaller fraction of the time is not reported.
constexpr double kMinReportedShare = 0.05;

/// Parses the field at the zero-based `index` as clock ticks.
Seconds parse_ticks(const std::string& fields, int index) {
  std::istringstream stream(fields);
  std::string skipped;
  while (index-- > 0) stream >> skipped;
  double ticks = 0;
  stream >> ticks;
  return Seconds(ticks / static_cast<double>(::sysconf(_SC_CLK_TCK)));
}

std::string read_first_line(const fs::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

Seconds read_throttled_time() {
  std::ifstream counters("/sys/fs/cgroup/cpu.stat");
  std::string name;
  for (int64_t value = 0; counters >> name >> value;) {
    if (name == "throttled_usec") return std::chrono::microseconds(value);
  }
  return Seconds(0);
}

Seconds read_io_stall_time() {
  const std::string some = read_first_line("/proc/pressure/io");
  return std::chrono::microseconds(std::strtoll(some.c_str() + some.rfind('=') + 1, nullptr, 10));
}

std::vector<std::string> list_busiest_programs(const LoadSnapshot& before,
                                               const LoadSnapshot& after) {
  constexpr size_t kMaxNamed = 3;
  std::map<std::string, double> cores;
  for (const auto& [id, program] : after.programs) {
    const Seconds earlier = before.programs.contains(id) ? before.programs.at(id).cpu : Seconds(0);
    cores[program.name] += (program.cpu - earlier) / (after.timestamp - before.timestamp);
  }
  std::vector<std::pair<std::string, double>> ranked(cores.begin(), cores.end());
  std::ranges::sort(ranked, std::greater(), &std::pair<std::string, double>::second);
  std::vector<std::string> named;
  for (const auto& [name, share] : ranked) {
    if (share < kMinReportedShare || named.size() == kMaxNamed) break;
    named.push_back(fmt::format("{} ({:.0f}% of a core)", name, 100 * share));
  }
  return named;
}

}  // namespace

// The fields are those of proc_pid_stat(5) and proc_stat(5).
LoadSnapshot read_load_snapshot() {
  // utime, stime, cutime and cstime. Indices start after the name, which may contain spaces.
  constexpr std::array kCpuTimes = {11, 12, 13, 14};
  constexpr int kStealTime = 8;
  LoadSnapshot load{.timestamp = Clock::now(),
                    .throttled_time = read_throttled_time(),
                    .io_stall_time = read_io_stall_time()};
  load.steal_time =
      parse_ticks(read_first_line("/proc/stat"), kStealTime) / ::sysconf(_SC_NPROCESSORS_ONLN);
  for (const fs::path& process : list_directory("/proc")) {
    const auto id = static_cast<pid_t>(std::strtol(process.filename().c_str(), nullptr, 10));
    const std::string stat = id > 0 && id != ::getpid() ? read_first_line(process / "stat") : "";
    const size_t close = stat.rfind(')');
    if (close == std::string::npos) continue;
    const size_t name = stat.find('(') + 1;
    const std::string rest = stat.substr(close + 1);
    LoadSnapshot::Program& program = load.programs[id] = {stat.substr(name, close - name)};
    for (const int field : kCpuTimes) program.cpu += parse_ticks(rest, field);
  }
  return load;
}

double compute_stalled_share(const LoadSnapshot& before, const LoadSnapshot& after) {
  const Seconds stalled =
      (after.steal_time - before.steal_time) + (after.io_stall_time - before.io_stall_time);
  return std::min(stalled / (after.timestamp - before.timestamp), 1.0);
}

std::string format_disturbance(const LoadSnapshot& before, const LoadSnapshot& after,
                               double lost_share) {
  std::vector<std::string> sentences;
  const auto report_share = [&](double share, const char* sentence) {
    if (share >= kMinReportedShare)
      sentences.push_back(fmt::format(fmt::runtime(sentence), std::min(100 * share, 100.0)));
  };
  const Seconds interval = after.timestamp - before.timestamp;
  report_share(lost_share, "The measured code was stalled for {:.0f}% of its time.");
  if (const auto programs = list_busiest_programs(before, after); !programs.empty()) {
    sentences.push_back(fmt::format("Also running: {}.", fmt::join(programs, ", ")));
  }
  report_share((after.throttled_time - before.throttled_time) / interval,
               "The container's CPU limit throttled it for {:.0f}% of the time.");
  report_share((after.io_stall_time - before.io_stall_time) / interval,
               "Processes waited for disk I/O for {:.0f}% of the time.");
  report_share((after.steal_time - before.steal_time) / interval,
               "Hypervisor steal time was {:.0f}%.");
  return fmt::to_string(fmt::join(sentences, " "));
}

NoiseMeasurement measure_noise() {
  constexpr int kOperations = 10'000'000;  // About as long as a training step.
  const LoadSnapshot before = read_load_snapshot();
  const Seconds queued = cpu_times(::getpid()).main_queued;
  const auto start = Clock::now();
  std::vector<double> durations;
  volatile float value = 1;
  while (Clock::now() - start < Seconds(1)) {
    throw_if_interrupted();
    const auto start_time = Clock::now();
    for (int i = 0; i < kOperations; ++i) value = static_cast<float>(i);
    durations.push_back(Seconds(Clock::now() - start_time).count());
  }
  static_cast<void>(static_cast<float>(value));
  const double lost = (cpu_times(::getpid()).main_queued - queued) / (Clock::now() - start);
  return {lost, quantile(durations, 0.9) / quantile(durations, 0.1) - 1,
          format_disturbance(before, read_load_snapshot(), lost)};
}

}  // namespace clinic
