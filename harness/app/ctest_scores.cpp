#include "harness/app/ctest_scores.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <map>

#include "harness/app/paths.hpp"
#include "harness/results/json_result.hpp"

namespace clinic {
namespace {

using nlohmann::json;

fs::path get_score_file() {
  utsname host{};
  ::uname(&host);
  return get_state_directory() /
         fmt::format(".ctest-{}-{}", static_cast<const char*>(host.nodename), ::getppid());
}

}  // namespace

void clear_ctest_scores() { fs::remove(get_score_file()); }

void append_ctest_score(const CtestScore& score) {
  const json record = {{"lab", score.lab_id},
                       {"verdict", score.verdict},
                       {"score", serialize_optional(score.score)},
                       {"max_score", score.max_score}};
  append_file(get_score_file(), record.dump() + '\n');
}

std::vector<CtestScore> take_ctest_scores() {
  const fs::path file = get_score_file();
  if (!fs::exists(file)) return {};
  std::map<std::string, json> records;
  for (const std::string& line : split_lines(read_file(file))) {
    const json record = json::parse(line);
    records[record.at("lab")] = record;
  }
  fs::remove(file);
  std::vector<CtestScore> scores;
  for (const auto& [lab_id, record] : records) {
    CtestScore& entry = scores.emplace_back(lab_id, record.at("verdict").get<std::string>());
    if (!record.at("score").is_null()) entry.score = record.at("score").get<double>();
    entry.max_score = record.at("max_score").get<double>();
  }
  return scores;
}

}  // namespace clinic
