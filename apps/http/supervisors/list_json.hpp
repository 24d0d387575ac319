// Lists of supervisors and of their past specs, in Druid's shapes and without secrets.
#pragma once

#include "apps/http/supervisors/condition.hpp"

namespace henge::http {

/// What a list has beside the states.
struct SupervisorListing {
  bool hasSpecs = false;
  bool hasSystemColumns = false;
};

std::string supervisorListJson(std::span<const SupervisorReport> reports, std::span<const NodeInfo> nodes,
                               SupervisorListing listing);

/// The versions are one supervisor's, oldest first. The last `count` are written, newest first.
std::string supervisorHistoryJson(std::span<const SupervisorVersion> versions, std::size_t count);

/// The same for several supervisors, as an object by id.
std::string supervisorHistoriesJson(std::vector<SupervisorVersion> versions, std::size_t count);

}  // namespace henge::http
