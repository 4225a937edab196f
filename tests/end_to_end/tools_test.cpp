// Tests the kit's integration with a browser, a debugger and a language server.
#include "tests/end_to_end/clinic_runner.hpp"

namespace clinic {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

/// Loads the report at phone and desktop widths, and prints layout metrics for each as JSON.
constexpr const char* kInspectorPage = R"(<iframe src="demo.html" width="340"></iframe>
<iframe src="demo.html" width="1200"></iframe><pre></pre>
<script>
const getLuminance = colour => colour.match(/[\d.]+/g).slice(0, 3).reduce(
    (sum, channel, i) => sum + [0.2126, 0.7152, 0.0722][i] * ((channel / 255 + 0.055) / 1.055) ** 2.4, 0);
onload = () => document.querySelector("pre").textContent = JSON.stringify(
  [...document.querySelectorAll("iframe")].map(({contentDocument: page, contentWindow: view}) => {
    const selectAll = selector => [...page.querySelectorAll(selector)];
    const background = getLuminance(view.getComputedStyle(page.querySelector("figure")).backgroundColor);
    const getContrast = element => {
      const foreground = getLuminance(view.getComputedStyle(element).color);
      return (Math.max(foreground, background) + 0.05) / (Math.min(foreground, background) + 0.05);
    };
    const isOutside = element => {
      const inner = element.getBoundingClientRect();
      const outer = element.closest("svg").getBoundingClientRect();
      return inner.left < outer.left - 1 || inner.right > outer.right + 1 ||
             inner.top < outer.top - 1 || inner.bottom > outer.bottom + 1;
    };
    return {
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      dark: background < 0.1,
      contrast: Math.min(...selectAll("p, td, th, .legend span").map(getContrast)),
      curves: selectAll("polyline").filter(line => line.getTotalLength() > 100).length,
      clipped: selectAll("svg text, polyline, circle").filter(isOutside).length,
      requests: view.performance.getEntriesByType("resource").length,
    };
  }));
</script>)";

class SlowTools : public ClinicTest {
 protected:
  nlohmann::json inspect_page(bool dark) const {
    write_file(get_path("inspector.html"), kInspectorPage);
    const CompletedProcess browser = run_command(
        {{"chromium", "--headless", "--no-sandbox", "--disable-background-networking",
          "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND",
          "--allow-file-access-from-files", "--user-data-dir=" + get_path("profile").string(),
          std::string("--blink-settings=preferredColorScheme=") + (dark ? "0" : "1"), "--dump-dom",
          get_path("inspector.html")}},
        Seconds(120));
    EXPECT_THAT(browser.output, HasSubstr("<pre>[{"));
    const size_t start = browser.output.find("<pre>") + 5;
    return nlohmann::json::parse(
        browser.output.substr(start, browser.output.find("</pre>") - start));
  }
};

TEST_F(SlowTools, DemoPageIsLegibleInBothThemesAndWidths) {
  ASSERT_EQ(run_clinic({"demo", "--out", "demo.html"}).exit_status, 0);
  for (const bool dark : {false, true}) {
    for (const auto& metrics : inspect_page(dark)) {
      SCOPED_TRACE(metrics.dump());
      EXPECT_EQ(metrics.at("overflow"), 0);
      EXPECT_EQ(metrics.at("dark"), dark);
      EXPECT_GE(metrics.at("contrast"), 4.5);
      EXPECT_EQ(metrics.at("curves"), 23);
      EXPECT_EQ(metrics.at("clipped"), 0);
      EXPECT_EQ(metrics.at("requests"), 0);
    }
  }
}

TEST_F(SlowTools, GdbBreaksInExerciseAndPrintsTensor) {
  run_clinic({"start", "0"});
  write_file(get_path("typed"), "call clinic_show(images)\nbacktrace\n");
  Command debug = make_command({"run", "0", "--debug"});
  debug.arguments.insert(debug.arguments.begin(), {"sh", "-c", R"(exec "$@" <typed)", "sh"});
  EXPECT_THAT(
      run_command(debug, Seconds(300)).output,
      ContainsRegex("Float \\[8, 3, 32, 32\\] on cpu.*#0 +lab::brightness.*exercise.cpp:8"));
}

TEST_F(SlowTools, ClangdReportsOnlyInjectedError) {
  run_clinic({"start", "2"});
  const fs::path source = get_exercise_path("02-loader-stalls");
  append_file(source, "int mistake = torch::zeros(1).item();\n");
  const CompletedProcess clangd =
      run_command({{"clangd", "--check=" + source.string(), "--check-lines=1"}}, Seconds(300));
  EXPECT_THAT(clangd.output, ContainsRegex("no viable conversion.*completed, 1 errors"));
}

}  // namespace
}  // namespace clinic
