#include "rows.hpp"

#include <gmock/gmock.h>

namespace clinic::benchmarks {
namespace {

using testing::HasSubstr;

TEST(BenchRow, ReportsBothSidesOfTheRoundWithTheMedianRatio) {
  const Row row{"a", "s", 2, {{1, 9}, {10, 5}, {4, 12}}};
  const nlohmann::json described = describe(row);
  EXPECT_EQ(described.at("ours"), 4);
  EXPECT_EQ(described.at("peer"), 12);
  EXPECT_EQ(described.at("ratio"), 3);
  EXPECT_EQ(described.at("goal"), 2);
  EXPECT_THAT(format_table_row(row), HasSubstr(" met"));
}

TEST(BenchRow, TakesTheWorseOfTwoMiddleRounds) {
  const Row row{"a", "s", 2, {{1, 3}, {1, 1.5}}};
  EXPECT_EQ(describe(row).at("met"), false);
  EXPECT_THAT(format_table_row(row), HasSubstr("missed"));
}

}  // namespace
}  // namespace clinic::benchmarks
