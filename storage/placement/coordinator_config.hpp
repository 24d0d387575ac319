// Druid's dynamic configuration of the coordinator, as the catalog's settings hold it.
#pragma once

#include "storage/placement.hpp"

namespace henge {

inline constexpr std::string_view kCoordinatorConfigKey = "coordinator-config";
inline constexpr std::string_view kCoordinatorHistorySettings = "coordinator-config-history/";

struct CoordinatorConfig {
  /// Null while they follow from the number of segments.
  std::optional<PlacementLimits> fixedLimits{};
  /// By the addresses of their HTTP ports.
  std::set<std::string> drainingNodes{};
  bool isPaused = false;

  [[nodiscard]] PlacementLimits limitsFor(std::uint64_t segments) const;
};

/// Ignores other settings.
CoordinatorConfig coordinatorConfigIn(const std::map<std::string, std::string>& settings);

/// The JSON with every key: from `posted`, or else as the settings have it, or else by default. Throws
/// InvalidInput, naming the field.
std::string completeCoordinatorConfig(const std::map<std::string, std::string>& settings,
                                      std::string_view posted = "{}");

}  // namespace henge
