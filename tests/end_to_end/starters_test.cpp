// Every starter must miss its targets. Handouts include this test, so it names no specific lab.
#include "tests/end_to_end/clinic_runner.hpp"

namespace clinic {
namespace {

class Starter : public ClinicTest, public testing::WithParamInterface<std::string> {};

TEST_P(Starter, MissesTargetsAndPassesGates) {
  expect_targets_missed(run_with_json({"check", GetParam(), "--starter", "--seed", kSeed}));
}

INSTANTIATE_TEST_SUITE_P(Each, Starter, testing::ValuesIn(list_lab_ids()), format_test_name);

}  // namespace
}  // namespace clinic
