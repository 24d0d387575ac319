// Which server a command asks, and as whom, as typed on the command line.
#pragma once

#include <string>

namespace henge::client {

struct ServerOptions {
  std::string url;
  /// If empty, the token is that of HENGE_TOKEN, if any.
  std::string tokenFile;
  /// If empty, the system's authorities are trusted.
  std::string authorityFile;
};

}  // namespace henge::client
