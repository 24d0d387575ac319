#include "ingest/format/line_blocks.hpp"

#include "ingest/format/event_sink.hpp"

namespace henge {
namespace {

/// Such files would load in part or not at all, with errors that miss the cause.
void refuseOtherFormats(std::string_view start, const std::string& name) {
  using namespace std::string_view_literals;
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") || start.starts_with("{\0"sv) ||
      start.starts_with("\0{"sv)) {
    fail(ErrorKind::InvalidInput, "[{}] is UTF-16 or UTF-32 text; save it as UTF-8", name);
  }
  for (const auto magic : {"PK\3\4"sv, "BZh"sv, "\x28\xB5\x2F\xFD"sv, "\xFD\x37zXZ"sv}) {
    if (start.starts_with(magic)) {
      fail(ErrorKind::InvalidInput, "[{}] is compressed with zip, bzip2, zstd or xz; only gzip is supported",
           name);
    }
  }
  constexpr std::size_t kTarMagicAt = 257;
  const auto tarMagic = start.substr(std::min(start.size(), kTarMagicAt));
  if (tarMagic.starts_with("ustar\0"sv) || tarMagic.starts_with("ustar  \0"sv)) {
    fail(ErrorKind::InvalidInput, "[{}] is a tar archive; unpack it first", name);
  }
  const auto text = trim(withoutByteOrderMark(start));
  if (text.starts_with('[') && trim(text.substr(1)).starts_with('{')) {
    fail(ErrorKind::InvalidInput,
         "[{}] is a JSON array; it must have one object on each line (jq -c '.[]' makes that)", name);
  }
}

/// LF, CR LF and CR alone each end a line, also within one file.
std::int64_t countLineEnds(std::string_view text) {
  // One pass, in stretches that a byte can count, which the compiler turns into vector instructions.
  constexpr std::size_t kStretch = 240;
  std::int64_t count = text.ends_with('\r') || text.ends_with('\n') ? 1 : 0;
  for (; text.size() > 1; text.remove_prefix(std::min(kStretch, text.size() - 1))) {
    std::uint8_t ends = 0;
    for (std::size_t at = 0, size = std::min(kStretch, text.size() - 1); at < size; ++at) {
      const std::uint8_t feed = text[at] == '\n' ? 1 : 0;
      const std::uint8_t carriageReturn = text[at] == '\r' ? 1 : 0;
      const std::uint8_t noFeedFollows = text[at + 1] != '\n' ? 1 : 0;
      ends += feed | (carriageReturn & noFeedFollows);
    }
    count += ends;
  }
  return count;
}

}  // namespace

std::string_view LineBlock::text() const {
  return {padded.data(), padded.size() - kInputPadding};
}

std::optional<LineBlock> LineBlocks::next() {
  if (stream_ == nullptr) {
    return std::nullopt;
  }
  auto bytes = std::exchange(rest_, {});
  for (std::size_t searched = 0; readMore(bytes); searched = bytes.size() - 1) {
    // The last byte is left out, since it may be the first half of a CR LF.
    const auto found = std::string_view(bytes.data(), bytes.size() - 1).substr(searched).find_last_of("\r\n");
    if (found != std::string_view::npos) {
      const auto end = searched + found + (bytes[searched + found + 1] == '\n' ? 2 : 1);
      return cut(std::move(bytes), end);
    }
    if (bytes.size() > kMaxLineBytes) {
      fail(ErrorKind::InvalidInput, "Line {} of [{}] is longer than the limit of {} MiB", line_, name_,
           kMaxLineBytes / kMiB);
    }
  }
  stream_ = nullptr;
  const auto end = bytes.size();
  return cut(std::move(bytes), end);
}

bool LineBlocks::readMore(Buffer<char>& bytes) {
  const auto before = bytes.size();
  if (const auto needed = before + blockBytes_ + kInputPadding; needed > bytes.capacity()) {
    // Doubles for a line that spans many blocks.
    bytes.reserve(std::max(needed, 2 * before));
  }
  bytes.resize(before + blockBytes_);
  const auto count = stream_->read({&bytes[before], blockBytes_});
  bytes.resize(before + count);
  return count == blockBytes_;
}

LineBlock LineBlocks::cut(Buffer<char> bytes, std::size_t end) {
  const std::string_view text(bytes.data(), end);
  if (line_ == 1) {
    refuseOtherFormats(text, name_);
  }
  const auto firstLine = std::exchange(line_, line_ + countLineEnds(text));
  rest_.assign(bytes.begin() + static_cast<std::ptrdiff_t>(end), bytes.end());
  bytes.resize(end);
  bytes.resize(end + kInputPadding, ' ');
  return {std::move(bytes), firstLine};
}

}  // namespace henge
