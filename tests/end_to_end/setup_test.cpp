// Tests the clinic script's environment setup, with stubs for the programs that it calls.
#include "datasets/mirror.hpp"
#include "tests/end_to_end/clinic_runner.hpp"

namespace clinic {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class EnvironmentSetup : public ClinicTest {
 protected:
  EnvironmentSetup() { environment_["CLINIC_HOME"] = get_path("home"); }

  CompletedProcess run_clinic_script(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), get_source_directory() / "clinic");
    return run_command({arguments, ".", environment_}, Seconds(60));
  }

  /// Runs the shell code `prelude` and then use_environment from environment/setup.sh.
  CompletedProcess run_setup(const std::string& prelude = "") const {
    const std::string script =
        "set -euo pipefail; source environment/setup.sh; " + prelude + "use_environment cpu";
    return run_command({{"bash", "-c", script}, get_source_directory(), environment_}, Seconds(60));
  }
};

TEST_F(EnvironmentSetup, RecommendsDockerOnUnsupportedPlatform) {
  stub_program("uname", R"([ "$1" = -s ] && echo Darwin || echo arm64)");
  const CompletedProcess completed = run_clinic_script({"demo"});
  EXPECT_EQ(completed.exit.value().status, 2);
  EXPECT_THAT(completed.output, HasSubstr("Darwin arm64"));
  EXPECT_THAT(completed.output, HasSubstr("Docker image"));
}

TEST_F(EnvironmentSetup, ReportsUnusableGpuBeforeDownloading) {
  constexpr int kNoDeviceStatus = 77;  // The SKIP_RETURN_CODE of the GPU tests.
  const auto expect_gpu_error = [&](const std::string& stub_script, const char* expected_message,
                                    int probe_status) {
    stub_program("nvidia-smi", stub_script);
    for (const CompletedProcess& completed :
         {run_clinic_script({"check", "6", "--device", "cuda"}),
          run_clinic_script({"exec", "--work", "w", "--device=cuda", "true"})}) {
      EXPECT_EQ(completed.exit.value().status, 2);
      EXPECT_THAT(completed.output, HasSubstr(expected_message));
    }
    const Command probe{
        {get_source_directory() / "environment/find-gpu", "13", "true"}, ".", environment_};
    EXPECT_EQ(run_command(probe, Seconds(60)).exit.value().status, probe_status)
        << expected_message;
  };
  environment_.erase("CUDA_VISIBLE_DEVICES");
  stub_program("micromamba", "exit 1");
  expect_gpu_error("echo No devices were found; exit 6", "no NVIDIA GPU was found",
                   kNoDeviceStatus);
  expect_gpu_error("echo 550.54.15, 7.5, Tesla T4",
                   "its version is 550.54.15, and CUDA 13 requires 580", 2);
  expect_gpu_error("echo 580.65.06, 7.0, Tesla V100", "the Tesla V100 is too old", 2);
  expect_gpu_error("echo Driver/library version mismatch; exit 18", "version mismatch", 2);
  expect_gpu_error("echo", "cannot parse the output of nvidia-smi", 2);
  environment_["CUDA_VISIBLE_DEVICES"] = "";
  expect_gpu_error("exit 1", "CUDA_VISIBLE_DEVICES hides all devices", kNoDeviceStatus);
  EXPECT_FALSE(fs::exists(get_path("home")));
}

TEST_F(EnvironmentSetup, ChecksDriverAgainstRequestedCudaVersion) {
  environment_.erase("CUDA_VISIBLE_DEVICES");
  stub_program("nvidia-smi", "echo 550.54.15, 7.5, Tesla T4");
  const Command probe{
      {get_source_directory() / "environment/find-gpu", "12", "echo", "next"}, ".", environment_};
  EXPECT_EQ(run_command(probe, Seconds(60)).output, "Tesla T4 (driver 550.54.15)\nnext\n");
}

TEST_F(EnvironmentSetup, FindGpuLoadsUvmModuleOutsideSandbox) {
  if (fs::exists("/dev/nvidia-uvm")) GTEST_SKIP() << "nvidia_uvm is loaded already";
  environment_.erase("CUDA_VISIBLE_DEVICES");
  stub_program("nvidia-smi", "echo 580.65.06, 7.5, Tesla T4");
  stub_program("nvidia-modprobe", "echo \"$@\" >arguments");
  const Command probe{
      {get_source_directory() / "environment/find-gpu", "13"}, get_path(""), environment_};
  EXPECT_TRUE(run_command(probe, Seconds(60)).succeeded());
  EXPECT_EQ(read_file(get_path("arguments")), "-u -c=0\n");
}

TEST_F(EnvironmentSetup, MigInstanceIsSeparateDeviceModel) {
  environment_["CUDA_VISIBLE_DEVICES"] = "MIG-1234";
  stub_program("nvidia-smi", "echo 580.65.06, 8.0, A100");
  const Command probe{{get_source_directory() / "environment/find-gpu", "13"}, ".", environment_};
  EXPECT_EQ(run_command(probe, Seconds(60)).output, "A100 MIG (driver 580.65.06)\n");
}

TEST_F(EnvironmentSetup, PreparingCudaClassRequiresNoGpu) {
  stub_program("micromamba", "echo \"$@\"; exit 1");
  EXPECT_THAT(run_clinic_script({"grade", "week", "--device", "cuda", "--prepare"}).output,
              HasSubstr("cpu.txt"));
}

TEST_F(EnvironmentSetup, IgnoresDeviceOptionOfExecutedProgram) {
  stub_program("micromamba", "echo \"$@\"; exit 1");
  EXPECT_THAT(run_clinic_script({"exec", "program", "--device", "cuda"}).output,
              HasSubstr("cpu.txt"));
}

TEST_F(EnvironmentSetup, ReportsMissingWheel) {
  environment_["CLINIC_TORCH"] = "wheel";
  environment_["CLINIC_PYTHON"] = "false";
  const CompletedProcess completed = run_clinic_script({"demo"});
  EXPECT_EQ(completed.exit.value().status, 2);
  EXPECT_THAT(completed.output, HasSubstr("cannot find PyTorch"));
}

TEST_F(EnvironmentSetup, RestartsInterruptedInstallAndReusesCompletedInstall) {
  const std::string find_prefix = R"(while [ "$1" != --prefix ]; do shift; done; )";
  stub_program("micromamba", find_prefix + R"(mkdir "$2"; echo half; kill -KILL $$)");
  EXPECT_EQ(run_setup().exit.value().status, 2);
  stub_program("micromamba", find_prefix + R"(mkdir "$2")");
  EXPECT_TRUE(run_setup().succeeded());
  stub_program("micromamba", "exit 1");
  EXPECT_TRUE(run_setup().succeeded());
}

TEST_F(EnvironmentSetup, UninstallRemovesOnlyInstalledFiles) {
  stub_program("micromamba", R"(while [ "$1" != --prefix ]; do shift; done; mkdir "$2")");
  ASSERT_TRUE(run_setup().succeeded());
  const fs::path kit = get_path("a kit");
  for (const char* directory : {"a kit/build/release", "a kit/work", "home/data/cifar-10",
                                "home/data/photos", "home/cpu-measurements"})
    fs::create_directories(get_path(directory));
  write_file(get_path("home/data/cifar-10/.sha256.json"), "{}");
  for (const char* entry : {"clinic", "environment"})
    fs::copy(get_source_directory() / entry, kit / entry);
  fs::create_symlink(kit / "clinic", get_path("bin/clinic"));

  EXPECT_TRUE(run_command({{get_path("bin/clinic"), "uninstall"}, "/", environment_}, Seconds(60))
                  .succeeded());
  EXPECT_THAT(list_directory(get_path("home")),
              ElementsAre(get_path("home/cpu-measurements"), get_path("home/data")));
  EXPECT_THAT(list_directory(get_path("home/data")), ElementsAre(get_path("home/data/photos")));
  EXPECT_THAT(list_directory(kit), ElementsAre(kit / "clinic", kit / "environment", kit / "work"));
}

TEST_F(EnvironmentSetup, RejectsMicromambaWithChecksumMismatch) {
  Mirror mirror;
  mirror.publish(std::make_shared<MirrorFiles>(MirrorFiles{{"micromamba", "#!/bin/sh\n"}}), {});
  environment_["CLINIC_MICROMAMBA_URL"] = mirror.url() + "/micromamba";
  environment_["no_proxy"] = "127.0.0.1";
  const CompletedProcess completed =
      run_setup(R"(command() { [ "$2" = curl ]; }; )");  // Hides micromamba.
  EXPECT_EQ(completed.exit.value().status, 2);
  EXPECT_THAT(completed.output, HasSubstr("SHA-256 mismatch"));
  EXPECT_FALSE(fs::exists(get_path("home/micromamba")));
}

}  // namespace
}  // namespace clinic
