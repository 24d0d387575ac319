// Takes one file of an import from a request's body to deep storage.
#pragma once

#include "apps/http/gateway.hpp"

namespace henge::http {

struct ImportedFile {
  /// Of its import.
  Version version;
  std::string key;
  std::int64_t checksum = 0;
};

/// Returns at once, and answers the call when the file is stored.
void receiveImportedFile(const Call& call, ImportedFile file);

}  // namespace henge::http
