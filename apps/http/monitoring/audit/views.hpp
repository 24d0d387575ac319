// Knows for a route that changes something which route shows that thing.
#pragma once

#include "apps/http/gateway.hpp"

namespace henge::http {

struct ChangedThing {
  /// The path of a GET, percent-encoded. Empty if none shows it.
  std::string view{};
  /// May be empty.
  std::string datasource{};
};

ChangedThing thingChangedBy(const Route& route, const Call& call, std::string_view body);

/// Of the spec or status of a supervisor or task. Empty for anything else.
std::string datasourceShownIn(std::string_view view);

}  // namespace henge::http
