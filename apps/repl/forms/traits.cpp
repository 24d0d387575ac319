#include "apps/repl/forms/traits.hpp"

#include "base/text.hpp"

namespace henge::repl {

std::string enumeratorIn(std::string_view signature) {
  auto spelled = signature.substr(signature.find(" = ") + 3);
  spelled = spelled.substr(0, spelled.find_first_of(";]"));
  if (spelled.starts_with('(')) {
    return "";
  }
  const auto name = spelled.substr(spelled.rfind(':') + 1);
  return lowerCase(name.substr(0, 1)).append(name.substr(1));
}

}  // namespace henge::repl
