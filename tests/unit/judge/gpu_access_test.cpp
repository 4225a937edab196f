// Which directories a GPU run may read, with empty shared libraries in place of NVIDIA's.
#include "harness/judge/access.hpp"
#include "platform/process.hpp"
#include "tests/matchers.hpp"

namespace clinic {
namespace {

class GpuAccess : public testing::Test {
 protected:
  fs::path get_path(const std::string& name) const { return fs::canonical(scratch_.path()) / name; }

  /// Builds an empty library at `name`, which is linked with `flags`.
  void build_library(const std::string& name, std::vector<std::string> flags = {}) const {
    const fs::path library = get_path(name);
    fs::create_directories(library.parent_path());
    flags.insert(flags.begin(), {CLINIC_CXX, "-shared", "-nostdlib", "-xc++", "/dev/null", "-xnone",
                                 "-o", library, "-Wl,-soname," + library.filename().string()});
    const CompletedProcess build = run_command({flags}, Seconds(60));
    ASSERT_TRUE(build.succeeded()) << build.output;
  }

 private:
  TemporaryDirectory scratch_;
};

TEST_F(GpuAccess, FindsADriverThatOnlyTheLoaderCacheLists) {
  build_library("driver/libcuda.so.1");
  build_library("other/libother.so.1");
  write_file(get_path("ld.so.conf"),
             fmt::format("{}\n{}\n", get_path("driver").string(), get_path("other").string()));
  ASSERT_TRUE(run_command({{"/sbin/ldconfig", "-X", "-i", "-f", get_path("ld.so.conf"), "-C",
                            get_path("ld.so.cache")}},
                          Seconds(60))
                  .succeeded());
  EXPECT_THAT(find_driver_directories(get_path("ld.so.cache")),
              testing::AllOf(testing::Contains(get_path("driver")),
                             testing::Not(testing::Contains(get_path("other")))));
}

TEST_F(GpuAccess, AllowsAWheelsPackagesThatAreLoadedWithDlopen) {
  build_library("site/nvidia/cublas/lib/libcublas.so.12");
  const fs::path cublas = get_path("site/nvidia/cublas/lib/libcublas.so.12");
  build_library("site/torch/libtorch_cuda.so",
                {"-Wl,--no-as-needed", cublas, "-Wl,-rpath," + cublas.parent_path().string()});
  // nvidia/cuda_nvrtc/lib lies under it, and no library names that.
  EXPECT_THAT(list_runtime_paths(get_path("site/torch/libtorch_cuda.so")),
              testing::Contains(get_path("site/nvidia")));
}

}  // namespace
}  // namespace clinic
