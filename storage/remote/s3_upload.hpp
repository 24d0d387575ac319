// Writes an object to S3 on condition that its key is free, whole or in parts.
#pragma once

#include "storage/remote/s3_client.hpp"

namespace henge {

struct S3Upload {
  S3Object object;
  std::string_view bytes;
  /// Headers that are stored with the object.
  std::vector<std::string> metadata;
  /// This many bytes or more go up in parts.
  std::size_t partBytes = 0;
};

/// False if S3 refuses because of another write to the key. That may be an earlier try of this one whose
/// answer was lost, or a rival's that has yet to end.
bool uploadIfAbsent(const S3Client& client, const S3Upload& upload);

}  // namespace henge
