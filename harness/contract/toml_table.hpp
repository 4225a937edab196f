// Strict reading of a TOML table: a missing, mistyped or unknown key is an error with its line.
#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace clinic {

class TomlTable {
 public:
  using Reader = std::function<void(TomlTable&)>;

  /// Parses `file` and calls `reader` with its root table. Any key that a Reader does not read is
  /// an error.
  static void read_file(const std::filesystem::path& file, const Reader& reader);
  /// Calls `reader` for the table, or each of the array of tables, under `key`.
  void for_each_table(const std::string& key, const Reader& reader);

  bool has(const std::string& key) const { return table_.contains(key); }
  std::vector<std::string> keys() const;

  // A scalar key is required unless `fallback` is given. Negative scalars are rejected. A missing
  // boolean is false, and a missing array is empty.
  std::string get_string(const std::string& key, const std::optional<std::string>& fallback = {});
  double get_number(const std::string& key, std::optional<double> fallback = {});
  int get_integer(const std::string& key, std::optional<int> fallback = {});
  bool get_bool(const std::string& key);
  std::vector<std::string> get_strings(const std::string& key);
  std::vector<int64_t> get_integers(const std::string& key);

  template <typename T>
  T get_choice(const std::string& key, const std::map<std::string, T>& options,
               std::optional<T> fallback = {}) {
    if (fallback && !has(key)) return *fallback;
    const auto chosen = options.find(get_string(key));
    if (chosen != options.end()) return chosen->second;
    std::string names;
    for (const auto& option : options) names += (names.empty() ? "" : ", ") + option.first;
    reject(key, "must be one of " + names);
  }

  [[noreturn]] void reject(const std::string& key, const std::string& problem) const;

 private:
  explicit TomlTable(const toml::table& table) : table_(table) {}
  static void read(const toml::table& table, const Reader& reader);
  template <typename T>
  T get_value(const std::string& key, const std::optional<T>& fallback, const char* expected);

  template <typename T>
  std::vector<T> get_array(const std::string& key, const char* expected);

  const toml::table& table_;
  std::set<std::string> visited_;
};

}  // namespace clinic
