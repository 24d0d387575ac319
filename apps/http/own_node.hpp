// For routes that speak of the node that was asked, and of no other.
#pragma once

#include "apps/http/gateway.hpp"

namespace henge::http {

/// Throws `ifLacking` unless it has the role.
template <class P>
const NodeInfo& ownNodeWith(const Gateway& gateway, Ref<P> NodeInfo::* role,
                            ErrorKind ifLacking = ErrorKind::NotFound) {
  const auto* own = gateway.ownNode();
  if (own == nullptr) {
    fail(ErrorKind::Unavailable, "This node is still starting");
  }
  if (!(own->*role)) {
    fail(ifLacking, "This node has no {}", P::kRole);
  }
  return *own;
}

}  // namespace henge::http
