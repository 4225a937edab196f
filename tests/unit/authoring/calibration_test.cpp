// Tests which provisional targets count for a machine and for a class, with synthetic samples.
#include "harness/authoring/handout.hpp"
#include "harness/grading/class_targets.hpp"
#include "harness/results/json_result.hpp"
#include "tests/kit_labs.hpp"
#include "tests/matchers.hpp"

namespace clinic {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;

constexpr const char* kGate = "cuda_update_distance";
constexpr const char* kTarget = "cuda_tensors_over_starter";  // At most 0.1.

Machine make_machine(const std::string& gpu_model = "Model A") {
  return {.versions = {{"libtorch", "2.10.0"}}, .gpu = gpu_model + " (driver 580.1)"};
}

class CalibratedLab : public testing::Test {
 protected:
  TargetNames get_targets(const CalibrationRecords& records,
                          const Machine& machine = make_machine()) const {
    return get_calibrated_targets(
        apply_calibrations(lab_, select_calibrations(records, lab_, machine)));
  }

  std::optional<std::string> explain_target() const {
    const LabSpec& on_gpu = lab_.on(Device::kCuda);
    return explain_uncounted_target(on_gpu, on_gpu.check("tensors_over_starter"), record_);
  }

  const LabSpec lab_ = load_kit_catalogue().read_labs({"11"}).at(0);
  CalibrationRecord record_ = make_record();
  TemporaryDirectory temporary_;

 private:
  CalibrationRecord make_record() const {
    CalibrationRecord record{.lab = lab_.id,
                             .revision = lab_.revision,
                             .device = Device::kCuda,
                             .model = "Model A",
                             .libtorch = "2.10.0",
                             .seeds = {1, 2, 3}};
    for (const CheckSpec& check : lab_.on(Device::kCuda).checks)
      record.checks[check.get_qualified_name()] = {{0, 0, 0}, {0, 0, 0}};
    record.checks["cuda_runs_to_end"] = {{1, 1, 1}, {1, 1, 1}};
    record.checks[kTarget] = {{1, 1, 1}, {0.01, 0.01, 0.01}};
    return record;
  }
};

TEST_F(CalibratedLab, SeparatedTargetCountsTogetherWithItsGates) {
  const LabSpec calibrated = apply_calibrations(lab_, {record_});
  EXPECT_THAT(get_calibrated_targets(calibrated), ElementsAre(kTarget));
  for (const CheckSpec& check : calibrated.on(Device::kCuda).checks)
    EXPECT_FALSE(check.provisional);
}

TEST_F(CalibratedLab, GatesStayProvisionalWithoutACountedTarget) {
  record_.checks[kTarget].solution[1] = 0.2;
  EXPECT_THAT(explain_target(), Optional(HasSubstr("solution does not always meet")));
  const LabSpec calibrated = apply_calibrations(lab_, {record_});
  for (const CheckSpec& check : calibrated.on(Device::kCuda).checks) EXPECT_TRUE(check.provisional);
}

TEST_F(CalibratedLab, RejectsAStarterThatMeetsTheTargetOnce) {
  record_.checks[kTarget].starter[2] = 0.1;
  EXPECT_THAT(explain_target(), Optional(HasSubstr("starter does not always miss")));
}

TEST_F(CalibratedLab, RejectsANarrowMargin) {
  record_.checks[kTarget].solution = {0.08, 0.08, 0.08};
  EXPECT_THAT(explain_target(), Optional(HasSubstr("only 1.25x")));
}

TEST_F(CalibratedLab, RejectsAMissingSample) {
  record_.checks[kTarget].starter[0] = NAN;
  EXPECT_THAT(explain_target(), Optional(HasSubstr("not measured in every round")));
}

TEST_F(CalibratedLab, RejectsASolutionThatMissesAGate) {
  record_.checks[kGate].solution[0] = 1;
  EXPECT_THAT(explain_target(), Optional(HasSubstr(kGate)));
}

TEST_F(CalibratedLab, RejectsAStarterThatCrashes) {
  record_.checks["cuda_runs_to_end"].starter[0] = 0;
  EXPECT_THAT(explain_target(), Optional(HasSubstr("cuda_runs_to_end")));
}

TEST_F(CalibratedLab, RejectsTooFewRounds) {
  record_.seeds.pop_back();
  EXPECT_THAT(explain_target(), Optional(HasSubstr("needs 3 rounds")));
}

TEST_F(CalibratedLab, AppliesOnlyToItsDeviceModelAndRevision) {
  EXPECT_THAT(get_targets({record_}), ElementsAre(kTarget));
  EXPECT_THAT(get_targets({record_}, make_machine("Model A MIG")), IsEmpty());
  ++record_.revision;
  EXPECT_THAT(get_targets({record_}), IsEmpty());
}

TEST_F(CalibratedLab, CourseRecordOverridesTheKits) {
  CalibrationRecord from_kit = record_;
  from_kit.is_from_kit = true;
  record_.libtorch = "2.11.0";
  record_.checks[kTarget].solution[0] = 1;
  EXPECT_THAT(get_targets({from_kit}), ElementsAre(kTarget));
  EXPECT_THAT(get_targets({from_kit, record_}), IsEmpty());
}

TEST_F(CalibratedLab, SavingReplacesOnlyTheRecordOfTheSameModel) {
  const fs::path file = temporary_.path() / kCalibrationFileName;
  CalibrationRecord other = record_;
  other.model = "Model B";
  save_calibration(file, other);
  save_calibration(file, record_);
  record_.checks[kTarget].starter[0] = NAN;
  save_calibration(file, record_);
  EXPECT_EQ(format_calibration_file(read_calibration_file(file)),
            format_calibration_file({record_, other}));
}

TEST_F(CalibratedLab, ReadsAFileWithAByteOrderMarkAndCrlf) {
  const fs::path file = temporary_.path() / kCalibrationFileName;
  write_file(file, "\xEF\xBB\xBF" + replace_all(format_calibration_file({record_}), "\n", "\r\n"));
  EXPECT_THAT(get_targets(read_calibration_file(file)), ElementsAre(kTarget));
}

TEST_F(CalibratedLab, ReportsCorruptFileWithoutOverwritingIt) {
  const fs::path file = temporary_.path() / kCalibrationFileName;
  record_.checks[kTarget].starter.clear();
  for (const std::string& text :
       {std::string("{"), std::string(R"({"format": 2})"), format_calibration_file({record_})}) {
    write_file(file, text);
    EXPECT_ERROR(save_calibration(file, record_), "calibration.json");
    EXPECT_EQ(read_file(file), text);
  }
}

TEST_F(CalibratedLab, HandoutIncludesOnlyRecordsOfItsLabs) {
  const Course course({}, load_kit_catalogue());
  const auto make_files = [&](const char* lab) {
    return make_handout(CLINIC_SOURCE_DIR, course, course.select_labs({lab}), {record_});
  };
  EXPECT_EQ(make_files("11").at(kCalibrationFileName), format_calibration_file({record_}));
  EXPECT_FALSE(make_files("7").contains(kCalibrationFileName));
}

class ClassTargets : public CalibratedLab {
 protected:
  GradeStore create_store(const char* name) const {
    const GradeStore store(temporary_.path() / name);
    store.create({});
    return store;
  }

  ClassLab resolve_lab(const CalibrationRecords& records,
                       const Machine& machine = make_machine()) const {
    return resolve_class_targets(store_, lab_, records, machine);
  }

  const GradeStore store_ = create_store("class");
};

TEST_F(ClassTargets, LaterCalibrationAddsNoTarget) {
  EXPECT_EQ(resolve_lab({}).notice, std::nullopt);
  const ClassLab later = resolve_lab({record_});
  EXPECT_THAT(get_calibrated_targets(later.spec), IsEmpty());
  EXPECT_THAT(later.notice, Optional(HasSubstr(kTarget)));
}

TEST_F(ClassTargets, DeletedCalibrationRemovesNoTarget) {
  resolve_lab({record_});
  EXPECT_THAT(get_calibrated_targets(resolve_lab({}).spec), ElementsAre(kTarget));
}

TEST_F(ClassTargets, AnotherDeviceModelNeedsItsOwnCalibration) {
  resolve_lab({record_});
  EXPECT_ERROR(resolve_lab({record_}, make_machine("Model B")), "calibrate --save");
  record_.model = "Model B";
  EXPECT_THAT(get_calibrated_targets(resolve_lab({record_}, make_machine("Model B")).spec),
              ElementsAre(kTarget));
}

TEST_F(ClassTargets, ClassWithEarlierResultsKeepsItsTargets) {
  store_.add_result("hash", nlohmann::json::parse(to_json({}, {}, std::vector{LabResult{lab_}})),
                    "");
  EXPECT_THAT(get_calibrated_targets(resolve_lab({record_}).spec), IsEmpty());
}

TEST_F(ClassTargets, MergeCopiesTheTargets) {
  const GradeStore shard = create_store("shard");
  resolve_class_targets(shard, lab_, {record_}, make_machine());
  store_.merge(shard);
  EXPECT_THAT(get_calibrated_targets(resolve_lab({}).spec), ElementsAre(kTarget));
}

TEST_F(ClassTargets, MergeRejectsAShardWithOtherTargets) {
  const GradeStore shard = create_store("shard");
  resolve_class_targets(shard, lab_, {record_}, make_machine());
  resolve_lab({});
  EXPECT_ERROR(store_.merge(shard), "different calibrated targets");
}

}  // namespace
}  // namespace clinic
