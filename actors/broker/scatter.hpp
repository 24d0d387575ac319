// Works out which server reads what for a query.
#pragma once

#include "messages/coordinator.hpp"

namespace henge {

struct Scatter {
  struct Target {
    Ref<DataNodeProtocol> server;
    /// Its lease has only the lookups.
    OpenFragment fragment;
    /// For an error, if the server does not answer.
    std::string holds;
    /// The number of its scan.
    std::uint32_t exchange = 0;
  };

  std::vector<Target> targets{};
  std::vector<std::string> origins{};
  Plan remainder{};
  /// Of the whole plan.
  NamedLookups lookups{};
  /// Of the segments, their visible intervals and the lookups, wherever they are served. Null if there are
  /// live rows, or no segments.
  std::optional<Digest> inputs{};
  /// Whether the view came from a coordinator that has since been lost.
  bool stale = false;
  std::uint64_t viewVersion = 0;

  [[nodiscard]] bool hasLiveRows() const {
    return std::ranges::any_of(targets,
                               [](const Target& target) { return target.fragment.live.has_value(); });
  }
};

/// Throws Unavailable, naming the gap, if a segment that the plan needs has no server, and InvalidInput for
/// an unknown lookup.
Scatter scatter(const Plan& plan, const ClusterView& view);

}  // namespace henge
