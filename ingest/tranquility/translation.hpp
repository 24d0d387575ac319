// Turns a Tranquility config into ordinary supervisors. It connects to nothing.
#pragma once

#include "ingest/tranquility/topic_family.hpp"

namespace henge {

struct TranquilityPlan {
  /// Where the config came from. Each spec names it in its context, and is known by that at the next start.
  std::string file;
  std::vector<SupervisorEntry> supervisors{};
  /// Their supervisors depend on the topics that the brokers have.
  std::vector<TopicFamily> families{};
  /// For the log: what runs, what would if a property were added, and what is ignored.
  std::vector<std::string> notes{};
};

/// Checks each spec as a POST would. Throws InvalidInput, with the line or the field.
TranquilityPlan translateTranquility(const std::string& text, std::string file);

}  // namespace henge
