// Messages, protocols and actors go by the names of their types.
#pragma once

#include <string>
#include <typeinfo>

#include <boost/core/demangle.hpp>

namespace henge {

/// With its template arguments, but without namespaces.
inline std::string shortNameOf(const std::type_info& type) {
  auto name = boost::core::demangle(type.name());
  for (const std::string_view space : {"henge::", "http::", "repl::", "(anonymous namespace)::"}) {
    for (auto at = name.find(space); at != std::string::npos; at = name.find(space)) {
      name.erase(at, space.size());
    }
  }
  return name;
}

}  // namespace henge
