// Turns a Tranquility config into ordinary supervisor specs. Pure, so it connects to nothing.
#pragma once

#include "storage/entries.hpp"

namespace henge {

struct TranquilityPlan {
  /// Where the config came from. Each spec names it in its context, and is known by that at the next start.
  std::string file;
  std::vector<SupervisorEntry> supervisors{};
  /// For the log: what runs, what would if a property were added, and what is ignored.
  std::vector<std::string> notes{};
};

/// The key of the specs' context that holds the file.
inline constexpr std::string_view kTranquilityFileKey = "tranquilityConfig";

/// Throws InvalidInput, with the line or the field. The specs are yet to be checked.
TranquilityPlan translateTranquility(const std::string& text, std::string file);

/// Throws InvalidInput for the first spec that could not be posted.
void checkSpecs(const TranquilityPlan& plan);

}  // namespace henge
