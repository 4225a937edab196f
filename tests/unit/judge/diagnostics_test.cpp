#include "harness/judge/diagnostics.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace clinic {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string condense_output(const std::string& output) {
  return condense_diagnostics(output, "/my work", "/kit");
}

TEST(Diagnostics, ReportsClangTemplateErrorAtInstantiationSite) {
  EXPECT_EQ(condense_output(R"(In file included from /my work/exercise.cpp:1:
/env/any.h:5:6: error: no member named 'forward'
    5 |   m.forward();
      |     ^
/env/sequential.h:7:8: note: in instantiation of 'Any<X>' requested here
    7 |   Any<T> a;
/my work/exercise.cpp:20:3: note: in instantiation of 'Sequential<X>' requested here
   20 |   Sequential s(x);
/env/any.h:9:1: error: another that follows from it
2 errors generated.
)"),
            R"(/my work/exercise.cpp:20:3: error: no member named 'forward'
   20 |   Sequential s(x);
  (originates in any.h:5:6)
)");
}

TEST(Diagnostics, ReportsGccTemplateErrorAtInstantiationSite) {
  EXPECT_EQ(condense_output(R"(In file included from /env/memory:76,
                 from /my work/exercise.cpp:1:
/env/ptr.h: In instantiation of 'make_unique(Args&&...)':
/my work/exercise.cpp:4:31:   required from here
/env/ptr.h:10:30: error: no matching function for call to 'Adam(Tensor&)'
   10 |     { return new T(args...); }
/env/adam.h:3:1: note:   no known conversion for argument 1
)"),
            R"(/my work/exercise.cpp:4:31: error: no matching function for call to 'Adam(Tensor&)'
  (originates in ptr.h:10:30)
  note: no known conversion for argument 1
)");
}

TEST(Diagnostics, PrefersErrorsToWarningsAndLimitsTheirCount) {
  const std::string warning = "/my work/exercise.cpp:1:1: warning: unused\n";
  EXPECT_EQ(condense_output(warning + "1 warning generated.\n"), warning);
  std::string output = warning;
  for (int line = 2; line < 9; ++line)
    output += fmt::format("/my work/exercise.cpp:{}:1: error: e\n", line);
  EXPECT_THAT(condense_output(output), AllOf(testing::StartsWith("/my work/exercise.cpp:2:1"),
                                             HasSubstr("and 4 more"), Not(HasSubstr(":5:1"))));
}

TEST(Diagnostics, KeepsOutputWithoutAnExerciseLocation) {
  const std::string linker = "ld.lld: error: undefined symbol: lab::f()\n>>> referenced by w.cpp\n";
  EXPECT_EQ(condense_output(linker), linker);
  EXPECT_EQ(condense_output("/env/a.h:1:2: fatal error: bad\n"), "/env/a.h:1:2: error: bad\n");
  EXPECT_THAT(condense_output("/my work/e.cpp:1:1: error: " + std::string(1'000'000, 'x')),
              HasSubstr("error: xxx"));
}

}  // namespace
}  // namespace clinic
