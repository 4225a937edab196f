#include "harness/report/templates.hpp"

#include <inja/inja.hpp>

#include "harness/report/text.hpp"
#include "platform/unicode.hpp"

namespace clinic {

std::string render_template(const std::string& name, const nlohmann::json& values) {
  inja::Environment templates(CLINIC_TEMPLATES);
  templates.set_html_autoescape(true);
  templates.set_trim_blocks(true);
  templates.set_lstrip_blocks(true);
  return to_valid_utf8(sanitise_text(templates.render_file(name, values)));
}

}  // namespace clinic
