// What the JDBC clients of one node may hold.
#pragma once

#include <cstddef>
#include <cstdint>

namespace henge::http::avatica {

struct Limits {
  std::size_t connections = 100;
  /// For each connection.
  std::size_t statements = 32;
  /// A connection or statement that is not used for so long is closed.
  std::int64_t idleSeconds = 300;
  /// A result set that is not read for so long loses its query if another waits for the place.
  std::int64_t unreadSeconds = 10;
};

}  // namespace henge::http::avatica
