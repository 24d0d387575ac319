// How the HTTP port is protected, as typed on the command line.
#pragma once

#include <cstdint>
#include <string>

namespace henge::http {

struct EdgeOptions {
  /// PEM files. Both are empty for plain HTTP.
  std::string certificateFile;
  std::string keyFile;
  /// Whether a port without access control may go beyond loopback.
  bool allowsOpen = false;
  /// Zero for as many as suit the limit on open files.
  std::size_t maxConnections = 0;
  std::uint32_t slowClientSeconds = 30;

  [[nodiscard]] bool isHttps() const { return !certificateFile.empty(); }
};

}  // namespace henge::http
