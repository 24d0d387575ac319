// All that can be found wrong with a node's flags before anything is opened.
#pragma once

#include "actors/node/node_options.hpp"
#include "apps/henge/access_options.hpp"
#include "apps/henge/networking.hpp"
#include "apps/henge/tranquility.hpp"

namespace henge {

struct CheckedOptions {
  /// Throws, naming the flag.
  explicit CheckedOptions(const ServeOptions& options);

  std::set<Role> roles;
  std::optional<Endpoint> http;
  Networking networking;
  http::AccessOptions access;
  std::shared_ptr<Memcached> memcached;
  BrokerTiers brokerTiers;
  std::string brokerPool;
  DeepStorageOptions deepStorage;
  std::optional<TranquilityPlan> tranquility;
};

}  // namespace henge
