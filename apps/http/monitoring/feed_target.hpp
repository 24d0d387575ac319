// The datasource that a feed fills, in this cluster or another.
#pragma once

#include "apps/http/gateway.hpp"
#include "storage/policy/policy.hpp"

namespace henge::http {

/// Events that are sent, and sent again, as one.
struct Parcel {
  /// JSON lines.
  std::string body{};
  std::uint64_t records = 0;
  std::string idempotencyKey{};
};

struct FeedTarget {
  RecordFeed feed;
  /// Null for this cluster.
  std::optional<RemoteCluster> cluster{};

  /// One try, which starts a push supervisor if the datasource has none. Fails with InvalidInput if no later
  /// try can work.
  void push(Gateway& gateway, const std::shared_ptr<const Parcel>& parcel,
            const std::stop_token& cancellation, const Callback<Done>& then) const;
};

}  // namespace henge::http
