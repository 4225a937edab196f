#include "harness/contract/protocol.hpp"

#include <nlohmann/json.hpp>

#include <cmath>

#include "platform/error.hpp"

namespace clinic {
namespace {

using nlohmann::json;

constexpr const char* kInvalidMessageError = "it sent the judge a line that is not a message";

json to_object(const PhaseMark& mark) {
  return {{"mark", mark.phase}, {"clock", mark.clock.count()}, {"peak", mark.peak_memory}};
}

json to_object(const Series& series) { return {{"series", series}}; }

json to_object(const ValidationError& error) { return {{"objection", error.reason}}; }

json to_object(const Measurement& measurement) {
  json object = {{"reading", measurement.name}, {"note", measurement.note}};
  if (measurement.value) object["value"] = *measurement.value;
  return object;
}

/// JSON writes NaN and infinity as null.
double get_number_or_nan(const json& value) { return value.is_null() ? NAN : value.get<double>(); }

Message from_object(const json& object) {
  if (object.contains("mark"))
    return PhaseMark{object.at("mark"), Seconds(object.at("clock").get<double>()),
                     object.value("peak", 0.0)};
  if (object.contains("objection")) return ValidationError{object.at("objection")};
  if (object.contains("series")) {
    Series series = object.at("series");
    std::erase_if(series, [](const auto& named) { return named.second.empty(); });
    return series;
  }
  Measurement measurement{.name = object.at("reading"), .note = object.at("note")};
  if (object.contains("value")) measurement.value = get_number_or_nan(object.at("value"));
  return measurement;
}

}  // namespace

std::string encode(const Message& message) {
  const json object = std::visit([](const auto& content) { return to_object(content); }, message);
  return object.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
}

Message decode(const std::string& line) {
  // Limit the depth: each nesting level costs far more memory than its one byte of input.
  const auto limit_depth = [](int depth, json::parse_event_t /*event*/, const json& /*parsed*/) {
    constexpr int kMaxDepth = 3;
    if (depth > kMaxDepth) throw Error("{}", kInvalidMessageError);
    return true;
  };
  try {
    return from_object(json::parse(line, limit_depth));
  } catch (const json::exception&) {
    throw Error("{}", kInvalidMessageError);
  }
}

}  // namespace clinic
