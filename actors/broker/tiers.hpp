// The tiers whose historicals a broker reads from.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace henge {

struct BrokerTiers {
  /// The earlier is preferred. None stands for all, which are then equal.
  std::vector<std::string> names{};

  /// The lower is preferred. Null if the tier is left out.
  [[nodiscard]] std::optional<std::size_t> rankOf(const std::string& tier) const {
    const auto rank = static_cast<std::size_t>(std::ranges::find(names, tier) - names.begin());
    return names.empty() || rank < names.size() ? std::optional(rank) : std::nullopt;
  }
};

}  // namespace henge
