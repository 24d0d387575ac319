// Tells a full disk, which ingestion waits out, from other failures.
#pragma once

#include <cerrno>
#include <system_error>

#include "base/error.hpp"

namespace henge {

/// By the system's own words, since those alone come through libraries and from other nodes.
inline bool tellsOfFullDisk(std::string_view message) {
  const auto tells = [&](int code) {
    return message.find(std::generic_category().message(code)) != std::string_view::npos;
  };
  return tells(ENOSPC) || tells(EDQUOT);
}

inline bool isDiskFull(const Error& error) {
  return tellsOfFullDisk(error.what());
}

}  // namespace henge
