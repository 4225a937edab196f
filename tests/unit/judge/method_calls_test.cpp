#include "harness/judge/method_calls.hpp"

#include <gmock/gmock.h>

namespace clinic {
namespace {

/// Returns 0 if `source` has no call of data_ptr.
int find_call_line(const std::string& source) {
  return find_method_call(source, {{"data_ptr", ""}}).value_or(MethodCall{}).line;
}

TEST(MethodCalls, AreFoundThroughAnyMemberAccess) {
  EXPECT_EQ(find_call_line("x.data_ptr();"), 1);
  EXPECT_EQ(find_call_line("\nx->data_ptr<float>();"), 2);
  EXPECT_EQ(find_call_line("x\r\n  . /* raw */ template data_ptr <T>();"), 2);
  EXPECT_EQ(find_call_line("f(1'000, '\"');\nx.data_ptr();"), 2);
}

TEST(MethodCalls, AreNotFoundInCommentsLiteralsOrOtherNames) {
  for (const char* source :
       {"// x.data_ptr()", "/* x.data_ptr() */", R"cpp(f("\" x.data_ptr()");)cpp",
        "int data_ptr(1);", "x.my_data_ptr();", "x.data_ptr = 1;", "/* x", "\"\\", ""})
    EXPECT_EQ(find_call_line(source), 0) << source;
}

}  // namespace
}  // namespace clinic
