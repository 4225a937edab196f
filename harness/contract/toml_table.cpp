#include "harness/contract/toml_table.hpp"

#include <cmath>

#include "platform/error.hpp"
#include "platform/files.hpp"

namespace clinic {

void TomlTable::read_file(const fs::path& file, const Reader& reader) {
  try {
    read(toml::parse(clinic::read_file(file), file.string()), reader);
  } catch (const toml::parse_error& error) {
    throw Error("{}:{}: {}", file.string(), error.source().begin.line, error.description());
  }
}

void TomlTable::read(const toml::table& table, const Reader& reader) {
  TomlTable strict(table);
  reader(strict);
  for (const std::string& key : strict.keys()) {
    if (!strict.visited_.contains(key)) strict.reject(key, "is not a valid key in this table");
  }
}

void TomlTable::for_each_table(const std::string& key, const Reader& reader) {
  visited_.insert(key);
  const auto node = table_[key];
  if (node.is_table()) {
    read(*node.as_table(), reader);
  } else if (node.is_array_of_tables()) {
    for (const toml::node& element : *node.as_array()) read(*element.as_table(), reader);
  } else if (node) {
    reject(key, "must be a table or an array of tables");
  }
}

std::vector<std::string> TomlTable::keys() const {
  std::vector<std::string> names;
  for (const auto& entry : table_) names.emplace_back(entry.first.str());
  return names;
}

template <typename T>
T TomlTable::get_value(const std::string& key, const std::optional<T>& fallback,
                       const char* expected) {
  visited_.insert(key);
  if (!has(key)) {
    if (!fallback) reject(key, "is missing");
    return *fallback;
  }
  const auto node = table_[key];
  const auto result = node.value<T>();
  // toml++ would convert between booleans and numbers.
  bool valid = result && node.is_boolean() == std::is_same_v<T, bool>;
  if constexpr (std::is_same_v<T, int> || std::is_same_v<T, double>) {
    valid = valid && *result >= 0 && std::isfinite(static_cast<double>(*result));
  }
  if (!valid) reject(key, fmt::format("must be {}", expected));
  return *result;
}

std::string TomlTable::get_string(const std::string& key,
                                  const std::optional<std::string>& fallback) {
  return get_value(key, fallback, "a quoted string");
}

double TomlTable::get_number(const std::string& key, std::optional<double> fallback) {
  return get_value(key, fallback, "a number, 0 or greater");
}

int TomlTable::get_integer(const std::string& key, std::optional<int> fallback) {
  return get_value(key, fallback, "an integer, 0 or greater");
}

bool TomlTable::get_bool(const std::string& key) {
  return get_value<bool>(key, false, "true or false");
}

template <typename T>
std::vector<T> TomlTable::get_array(const std::string& key, const char* expected) {
  visited_.insert(key);
  if (!has(key)) return {};
  const toml::array* array = table_[key].as_array();
  if (array == nullptr || !(array->empty() || array->is_homogeneous<T>())) {
    reject(key, fmt::format("must be an array of {}", expected));
  }
  std::vector<T> result;
  for (const toml::node& element : *array) result.push_back(element.as<T>()->get());
  return result;
}

std::vector<std::string> TomlTable::get_strings(const std::string& key) {
  return get_array<std::string>(key, "strings");
}

std::vector<int64_t> TomlTable::get_integers(const std::string& key) {
  return get_array<int64_t>(key, "integers");
}

void TomlTable::reject(const std::string& key, const std::string& problem) const {
  const toml::source_region& region = has(key) ? table_.at(key).source() : table_.source();
  throw Error("{}:{}: '{}' {}", region.path ? *region.path : "", region.begin.line, key, problem);
}

}  // namespace clinic
