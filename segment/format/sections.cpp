#include "segment/format/sections.hpp"

#include <lz4.h>

namespace henge::format {

Section appendSection(ByteWriter& file, std::string_view bytes) {
  file.align(kAlignment);
  const Section section{file.size(), static_cast<std::uint32_t>(bytes.size()), checksum(bytes)};
  file.raw(bytes);
  return section;
}

std::string compressLz4(std::string_view raw) {
  const auto size = static_cast<int>(raw.size());
  std::string compressed(LZ4_compressBound(size), '\0');
  compressed.resize(
      LZ4_compress_default(raw.data(), compressed.data(), size, static_cast<int>(compressed.size())));
  return compressed;
}

std::string_view SegmentFile::read(const Section& section) const {
  if (section.offset > bytes_.size() || section.size > bytes_.size() - section.offset) {
    failDamaged("a section lies past the end of the file");
  }
  const auto bytes = bytes_.bytes().substr(section.offset, section.size);
  if (checksum(bytes) != section.checksum) {
    failDamaged(
        fmt::format("the {} bytes at offset {} do not match their checksum", section.size, section.offset));
  }
  return bytes;
}

void SegmentFile::decompress(std::string_view compressed, std::span<char> raw) const {
  const auto size = static_cast<int>(raw.size());
  if (LZ4_decompress_safe(compressed.data(), raw.data(), static_cast<int>(compressed.size()), size) != size) {
    failDamaged("compressed data does not have its stated size");
  }
}

void SegmentFile::failDamaged(std::string_view problem) const {
  fail(ErrorKind::Corrupt, "Segment [{}] is damaged: {}", name_, problem);
}

}  // namespace henge::format
