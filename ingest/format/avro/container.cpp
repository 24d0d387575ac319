#include "ingest/format/avro/container.hpp"

#include "ingest/format/avro/codecs.hpp"
#include "ingest/format/avro/datum.hpp"

namespace henge::avro {
namespace {

constexpr std::int64_t kMarkerBytes = 16;
constexpr std::size_t kBufferBytes = 16 * kKiB;

}  // namespace

Container::Container(Read read, MemoryBudget& memory)
    : read_(std::move(read)), memory_(memory), buffer_(kBufferBytes) {
  if (atEnd()) {
    return;
  }
  if (!unread_.starts_with(kMagic)) {
    fail(ErrorKind::InvalidInput, "It is not an Avro container file, which begins with [Obj]");
  }
  unread_.remove_prefix(kMagic.size());
  readMetadata();
  marker_ = readBytes(kMarkerBytes);
  if (schema_.empty()) {
    fail(ErrorKind::InvalidInput, "Its header has no schema");
  }
}

void Container::readMetadata() {
  for (auto count = readLong(); count != 0; count = readLong()) {
    if (count < 0) {
      readLong();
    }
    for (; count != 0; count += count < 0 ? 1 : -1) {
      const auto key = readBytes(readLong());
      auto value = readBytes(readLong());
      if (key == "avro.schema" || key == "avro.codec") {
        (key == "avro.schema" ? schema_ : codec_) = std::move(value);
      }
    }
  }
}

std::optional<StoredBlock> Container::next() {
  if (atEnd()) {
    return std::nullopt;
  }
  StoredBlock block{readLong(), readBytes(readLong())};
  if (readBytes(kMarkerBytes) != marker_ || static_cast<std::uint64_t>(block.records) > kMaxBlockBytes) {
    fail(ErrorKind::InvalidInput, "It is damaged after record {}, or other files were joined to it",
         records_);
  }
  records_ += block.records;
  return block;
}

bool Container::atEnd() {
  if (unread_.empty() && !buffer_.empty()) {
    buffer_.resize(buffer_.size() < kBufferBytes ? 0 : read_(buffer_));
    unread_ = {buffer_.data(), buffer_.size()};
  }
  return unread_.empty();
}

std::int64_t Container::readLong() {
  std::uint64_t coded = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<std::uint8_t>(readBytes(1)[0]);
    coded |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) {
      return fromZigZag(coded);
    }
  }
  fail(ErrorKind::InvalidInput, "It is damaged after record {}", records_);
}

std::string Container::readBytes(std::int64_t count) {
  const auto size = static_cast<std::size_t>(count);
  if (size > kMaxBlockBytes) {
    fail(ErrorKind::InvalidInput, "It is damaged after record {}, or a block passes the limit of {} MiB",
         records_, kMaxBlockBytes / kMiB);
  }
  std::optional<Reservation> memory;
  if (size > kMiB) {
    memory.emplace(memory_, "Reading an Avro block", size);
  }
  std::string bytes;
  bytes.reserve(size);
  while (bytes.size() < size) {
    if (atEnd()) {
      fail(ErrorKind::InvalidInput, "It is cut short after record {}", records_);
    }
    const auto piece = unread_.substr(0, size - bytes.size());
    bytes += piece;
    unread_.remove_prefix(piece.size());
  }
  return bytes;
}

}  // namespace henge::avro
