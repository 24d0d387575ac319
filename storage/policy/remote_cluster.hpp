// Another cluster, which rules name.
#pragma once

#include "base/json_reader.hpp"

namespace henge {

struct RemoteCluster {
  /// Without a last slash.
  std::string url;
  /// Its secret, which is never shown. May be empty.
  std::string token{};
  /// The PEM text of the authority that signs its certificate. Empty for the system's.
  std::string authority{};

  /// Throws InvalidInput.
  static RemoteCluster read(const JsonField& root);
};

/// So that an entry can be put back as it was shown. Throws InvalidInput.
std::string withStoredToken(std::string_view posted, std::string_view stored);

}  // namespace henge
