// What a gateway keeps in order to limit and route queries. Use it only on the gateway's thread.
//
//   rights --> blocks --> route --> limits --+--> a broker of the pool
//                                            `--> another cluster
#pragma once

#include "apps/http/traffic/broker_pools.hpp"
#include "apps/http/traffic/query_places.hpp"
#include "storage/remote/transfer.hpp"

namespace henge::http {

class Traffic {
 public:
  explicit Traffic(Gateway& gateway)
      : places(gateway), pools(gateway), mark(fmt::format("{:016x}", gateway.services().random.next())) {}

  QueryPlaces places;
  BrokerPools pools;
  /// Goes with each forwarded query, so that this node knows one that comes back.
  std::string mark;
  std::shared_ptr<Connections> connections = std::make_shared<Connections>();
};

}  // namespace henge::http
