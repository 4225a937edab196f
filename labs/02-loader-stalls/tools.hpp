// Lab 02: the functions of tools.cpp that only the workload uses.
#pragma once

#include <map>
#include <string>

namespace lab {

/// Sets the base URL for read_from_storage().
void connect_storage(const std::string& url);

/// Makes read_from_storage() serve `files`, by name, with no server and no latency.
void use_local_storage(std::map<std::string, std::string> files);

}  // namespace lab
