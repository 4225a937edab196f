// Renders the inja templates in templates/.
#pragma once

#include <nlohmann/json.hpp>

#include <string>

namespace clinic {

/// Renders the template file `name` with `values`, which are escaped for HTML and XML.
std::string render_template(const std::string& name, const nlohmann::json& values);

}  // namespace clinic
