// A worker that is disabled finishes its tasks and gets no new ones. It is named by its HTTP address, so it
// stays disabled through its restarts.
#pragma once

#include "messages/membership.hpp"

namespace henge {

inline constexpr std::string_view kDisabledWorkerSettings = "disabled-worker/";

inline std::string disabledWorkerKey(const NodeInfo& node) {
  return std::string(kDisabledWorkerSettings) + node.facts.httpAddress();
}

}  // namespace henge
