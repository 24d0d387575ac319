// Makes a changed segment file match its checksums again, as someone who forges one would.
#pragma once

#include "base/codec.hpp"
#include "segment/format/footer.hpp"

namespace henge::test {

/// Null if the section lies outside the file.
inline std::optional<std::string_view> reseal(format::Section& section, std::string_view file) {
  if (section.offset > file.size() || section.size > file.size() - section.offset) {
    return std::nullopt;
  }
  const auto bytes = file.substr(section.offset, section.size);
  section.checksum = checksum(bytes);
  return bytes;
}

/// Each of its headers begins with a section.
inline void resealHeaders(format::Section& headers, std::size_t headerBytes, std::string& file) {
  const auto size = reseal(headers, file).value_or("").size();
  for (std::size_t at = 0; at + headerBytes <= size; at += headerBytes) {
    auto section = loadUnaligned<format::Section>(&file[headers.offset + at]);
    reseal(section, file);
    std::memcpy(&file[headers.offset + at], &section, sizeof section);
  }
  reseal(headers, file);
}

/// With that footer after its own.
inline std::string resealed(std::string file, format::Footer footer) {
  for (auto& column : footer.columns) {
    resealHeaders(column.values, sizeof(format::BlockHeader), file);
    resealHeaders(column.rowEnds, sizeof(format::BlockHeader), file);
    resealHeaders(column.bitmaps, sizeof(format::BitmapHeader), file);
    for (auto& page : column.dictionary.pages) {
      reseal(page.compressed, file);
    }
  }
  ByteWriter out;
  out.raw(file);
  format::appendFooter(out, footer);
  return out.take();
}

/// Throws Corrupt if it has no footer that can be decoded.
inline std::string resealed(std::string file) {
  ByteReader end(std::string_view(file).substr(file.size() - std::min(file.size(), sizeof(format::Trailer))));
  auto trailer = end.fixed<format::Trailer>();
  auto footer = codec::decode<format::Footer>(reseal(trailer.footer, file).value_or(""));
  return resealed(std::move(file), std::move(footer));
}

}  // namespace henge::test
