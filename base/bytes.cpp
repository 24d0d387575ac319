#include "base/bytes.hpp"

#include <sys/mman.h>
#include <xxhash.h>

#include "base/error.hpp"

namespace henge {

void preferHugePages(void* start, std::size_t bytes) {
  constexpr std::size_t kHugePage = 2 * kMiB;
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
    madvise(start, bytes - (bytes % kHugePage), MADV_HUGEPAGE);
  }
}

Blob::Blob(std::string bytes) {
  auto owner = std::make_shared<const std::string>(std::move(bytes));
  bytes_ = *owner;
  owner_ = std::move(owner);
}

std::uint32_t checksum(std::string_view bytes) {
  return static_cast<std::uint32_t>(XXH3_64bits(bytes.data(), bytes.size()));
}

void ByteReader::failShort() {
  fail(ErrorKind::Corrupt, "Binary data ends before it should");
}

}  // namespace henge
