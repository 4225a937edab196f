#include "harness/grading/submission_batch.hpp"

namespace clinic {

void to_json(nlohmann::json& json, const LabSubmission& submission) {
  json = {{"lab", submission.lab_id},
          {"place", submission.directory},
          {"fingerprint", submission.fingerprint},
          {"answers", submission.answers_hash},
          {"is_starter", submission.is_starter},
          {"note", submission.note}};
}

void from_json(const nlohmann::json& json, LabSubmission& submission) {
  json.at("lab").get_to(submission.lab_id);
  json.at("place").get_to(submission.directory);
  json.at("fingerprint").get_to(submission.fingerprint);
  json.at("answers").get_to(submission.answers_hash);
  json.at("is_starter").get_to(submission.is_starter);
  json.at("note").get_to(submission.note);
}

void to_json(nlohmann::json& json, const Entry& entry) {
  json = {{"name", entry.name},
          {"sender", entry.submitter},
          {"hand_ins", entry.lab_submissions},
          {"problems", entry.problems}};
}

void from_json(const nlohmann::json& json, Entry& entry) {
  json.at("name").get_to(entry.name);
  json.at("sender").get_to(entry.submitter);
  json.at("hand_ins").get_to(entry.lab_submissions);
  json.at("problems").get_to(entry.problems);
}

void to_json(nlohmann::json& json, const SubmissionBatch& batch) {
  json = {{"labs", batch.labs}, {"entries", batch.entries}, {"strays", batch.unassigned_files}};
}

void from_json(const nlohmann::json& json, SubmissionBatch& batch) {
  json.at("labs").get_to(batch.labs);
  json.at("entries").get_to(batch.entries);
  json.at("strays").get_to(batch.unassigned_files);
}

}  // namespace clinic
