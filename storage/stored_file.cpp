#include "storage/stored_file.hpp"

namespace henge {
namespace {

struct StoredHeader {
  std::uint32_t format;
  std::uint32_t checksum;
};

}  // namespace

bool createStoredFile(DeepStorage& storage, const std::string& key, std::uint32_t format,
                      std::string_view body) {
  ByteWriter file;
  file.fixed(StoredHeader{format, checksum(body)});
  file.raw(body);
  return storage.create(key, file.bytes());
}

std::optional<Blob> readStoredFile(DeepStorage& storage, const std::string& key, std::uint32_t format) {
  const auto file = storage.read(key);
  if (!file) {
    return std::nullopt;
  }
  const auto whole = file->size() > sizeof(StoredHeader);
  const auto header = whole ? loadUnaligned<StoredHeader>(file->bytes().data()) : StoredHeader{};
  if (!whole || header.format == 0 || header.checksum != checksum(file->bytes().substr(sizeof header))) {
    fail(ErrorKind::Corrupt, "[{}] in deep storage [{}] is damaged", key, storage.location());
  }
  if (header.format != format) {
    fail(ErrorKind::Conflict,
         "[{}] in deep storage [{}] has format version {}, and this release reads version {}", key,
         storage.location(), header.format, format);
  }
  return file->slice(sizeof header, file->size() - sizeof header);
}

}  // namespace henge
