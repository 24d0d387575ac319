#include "ingest/format/avro/codecs.hpp"

#include <map>

#include <archive.h>
#include <snappy.h>
#include <zlib.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace henge::avro {
namespace {

void require(bool isSound) {
  if (!isSound) {
    fail(ErrorKind::Corrupt, "It cannot be decompressed");
  }
}

void growTo(Buffer<char>& bytes, std::size_t size, Reservation& memory) {
  if (size > kMaxBlockBytes) {
    fail(ErrorKind::InvalidInput, "A block passes the limit of {} MiB", kMaxBlockBytes / kMiB);
  }
  memory.resize(size);
  bytes.resize(size);
}

/// `fill` gives how much it wrote, which is zero only at the end.
template <class Fill>
Buffer<char> drain(Reservation& memory, Fill fill) {
  Buffer<char> bytes;
  std::size_t size = 0;
  for (std::size_t count = 1; count > 0; size += count) {
    if (size == bytes.size()) {
      growTo(bytes, std::max(2 * size, 32 * kKiB), memory);
    }
    count = fill(std::span(bytes).subspan(size));
  }
  bytes.resize(size);
  return bytes;
}

Buffer<char> inflateBlock(std::string_view stored, Reservation& memory) {
  z_stream zlib{};
  require(inflateInit2(&zlib, -MAX_WBITS) == Z_OK);
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&zlib, inflateEnd);
  zlib.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(stored.data()));
  zlib.avail_in = stored.size();
  return drain(memory, [&](std::span<char> room) {
    zlib.next_out = reinterpret_cast<Bytef*>(room.data());
    zlib.avail_out = room.size();
    const int status = inflate(&zlib, Z_NO_FLUSH);
    require(status == Z_STREAM_END || (status == Z_OK && zlib.avail_out == 0));
    return room.size() - zlib.avail_out;
  });
}

/// The data's CRC follows it, with its high byte first.
Buffer<char> unsnapBlock(std::string_view stored, Reservation& memory) {
  require(stored.size() > sizeof(std::uint32_t));
  const auto data = stored.substr(0, stored.size() - sizeof(std::uint32_t));
  std::size_t size = 0;
  require(snappy::GetUncompressedLength(data.data(), data.size(), &size));
  Buffer<char> bytes;
  growTo(bytes, size, memory);
  require(snappy::RawUncompress(data.data(), data.size(), bytes.data()));
  require(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), size) ==
          __builtin_bswap32(loadUnaligned<std::uint32_t>(data.end())));
  return bytes;
}

template <int kFilter>
Buffer<char> unfilterBlock(std::string_view stored, Reservation& memory) {
  const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
  archive_read_support_filter_by_code(reader.get(), kFilter);
  archive_read_support_format_raw(reader.get());
  archive_entry* entry = nullptr;
  require(archive_read_open_memory(reader.get(), stored.data(), stored.size()) == ARCHIVE_OK &&
          archive_read_next_header(reader.get(), &entry) == ARCHIVE_OK &&
          archive_filter_code(reader.get(), 0) == kFilter);
  return drain(memory, [&](std::span<char> room) {
    const auto count = archive_read_data(reader.get(), room.data(), room.size());
    require(count >= 0);
    return static_cast<std::size_t>(count);
  });
}

}  // namespace

Codec codecNamed(std::string_view name) {
  static const std::map<std::string_view, Codec> kCodecs{{"null", nullptr},
                                                         {"deflate", inflateBlock},
                                                         {"snappy", unsnapBlock},
                                                         {"zstandard", unfilterBlock<ARCHIVE_FILTER_ZSTD>},
                                                         {"bzip2", unfilterBlock<ARCHIVE_FILTER_BZIP2>},
                                                         {"xz", unfilterBlock<ARCHIVE_FILTER_XZ>}};
  const auto found = kCodecs.find(name);
  if (found == kCodecs.end()) {
    fail(ErrorKind::InvalidInput,
         "The codec [{}] is not supported; write it with deflate, snappy, zstandard, bzip2, xz or none",
         excerpt(name));
  }
  return found->second;
}

}  // namespace henge::avro
