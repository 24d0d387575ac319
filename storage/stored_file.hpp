// A small file in deep storage: a format version, a checksum, and one value.
#pragma once

#include "base/codec.hpp"
#include "storage/deep_storage.hpp"

namespace henge {

/// False, with nothing changed, if the key exists.
bool createStoredFile(DeepStorage& storage, const std::string& key, std::uint32_t format,
                      std::string_view body);

/// Null if there is no such key. Throws Corrupt if the file is damaged, and Conflict if a later release wrote
/// it, so that nobody passes over such a one as if it were lost.
std::optional<Blob> readStoredFile(DeepStorage& storage, const std::string& key, std::uint32_t format);

/// Likewise, for a file whose body is a T.
template <class T>
std::optional<T> readStoredValue(DeepStorage& storage, const std::string& key, std::uint32_t format) {
  const auto body = readStoredFile(storage, key, format);
  try {
    return body ? std::optional(codec::decode<T>(body->bytes())) : std::nullopt;
  } catch (const Error& error) {
    // Its checksum is right, so it has fields that this release does not know.
    fail(ErrorKind::Conflict, "[{}] in deep storage [{}] cannot be read: {}", key, storage.location(),
         error.what());
  }
}

}  // namespace henge
