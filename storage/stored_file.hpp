// A small file in deep storage: a format version, a checksum, and one value.
#pragma once

#include "base/codec.hpp"
#include "storage/deep_storage.hpp"

namespace henge {

/// False, with nothing changed, if the key exists.
bool createStoredFile(DeepStorage& storage, const std::string& key, std::uint32_t format,
                      std::string_view body);

/// Null if there is no such key. Throws Corrupt if the file is damaged, or of another format.
std::optional<Blob> readStoredFile(DeepStorage& storage, const std::string& key, std::uint32_t format);

}  // namespace henge
