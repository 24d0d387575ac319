// Turns a Tranquility config into ordinary supervisor specs. Pure, so it connects to nothing.
#pragma once

#include "storage/stream_entry.hpp"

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

/// Throws InvalidInput, with the line or the field. The supervisors have only their keys and specs.
TranquilityPlan translateTranquility(const std::string& text, std::string file);

/// Reads their specs as a POST would, which completes them. Throws InvalidInput for the first that fails.
void checkSupervisors(std::vector<SupervisorEntry>& supervisors);

}  // namespace henge
