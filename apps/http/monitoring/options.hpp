// What a node is told of its audit log when it starts.
#pragma once

#include <cstdint>
#include <string>

namespace henge::http {

struct AuditOptions {
  static constexpr std::uint64_t kDefaultBytes = std::uint64_t{256} << 20U;

  /// Of all its files. Zero for no records of queries, and the usual room for the others.
  std::uint64_t bytes = kDefaultBytes;
  std::string folder{};
};

}  // namespace henge::http
