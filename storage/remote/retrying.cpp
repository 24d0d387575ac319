#include "storage/remote/retrying.hpp"

#include <zlib.h>

#include "base/bytes.hpp"
#include "base/long_wait.hpp"
#include "base/value.hpp"

namespace henge {
namespace {

constexpr Millis kFirstPause{250};
constexpr std::uint32_t kMaxDoublings = 6;

std::uint32_t crcWith(std::uint32_t crc, std::span<const char> bytes) {
  return crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

[[noreturn]] void failAsChanged() {
  fail(ErrorKind::Conflict, "It changed while it was being read");
}

class ResumingStream final : public ByteStream {
 public:
  ResumingStream(Retries retries, StartDownload start, std::string version)
      : retries_(std::move(retries)), start_(std::move(start)), version_(std::move(version)) {}

  std::size_t read(std::span<char> buffer) override {
    std::size_t filled = 0;
    while (filled < buffer.size() && !ended_) {
      const auto count = retries_.run([&] { return readSome(buffer.subspan(filled)); });
      filled += count;
      ended_ = count == 0;
    }
    return filled;
  }

 private:
  std::size_t readSome(std::span<char> buffer) {
    if (offset_ > 0 && offset_ == bytes_) {
      return 0;
    }
    // A transfer that throws is not put back, so the next try starts another.
    auto transfer = transfer_ ? std::move(transfer_) : resume();
    const auto count = transfer->readSome(buffer);
    if (count == 0 && offset_ < bytes_) {
      fail(ErrorKind::Unavailable, "It ended after {} of {} bytes", offset_, *bytes_);
    }
    offset_ += count;
    crc_ = version_.empty() ? crcWith(crc_, buffer.first(count)) : 0;
    transfer_ = std::move(transfer);
    return count;
  }

  /// Without a version, only reading the beginning again shows that the file is the same.
  std::unique_ptr<Transfer> resume() {
    auto download = start_(version_.empty() ? 0 : offset_);
    if (offset_ == 0) {
      bytes_ = download.bytes;
      version_ = version_.empty() ? download.version : version_;
    }
    if (download.version != version_ || (bytes_ && download.bytes && download.bytes != bytes_)) {
      failAsChanged();
    }
    if (download.start > offset_) {
      fail(ErrorKind::InvalidInput, "The server sent another range than was asked for");
    }
    const auto crc = skip(*download.transfer, offset_ - download.start);
    if (version_.empty() && crc != crc_) {
      failAsChanged();
    }
    return std::move(download.transfer);
  }

  /// Gives the CRC of what it skipped.
  static std::uint32_t skip(Transfer& transfer, std::uint64_t bytes) {
    std::uint32_t crc = 0;
    for (Buffer<char> piece; bytes > 0; bytes -= piece.size()) {
      piece.resize(std::min(bytes, 64 * kKiB));
      piece.resize(transfer.readSome(piece));
      if (piece.empty()) {
        failAsChanged();
      }
      crc = crcWith(crc, piece);
    }
    return crc;
  }

  Retries retries_;
  StartDownload start_;
  std::string version_;
  std::optional<std::uint64_t> bytes_;
  std::unique_ptr<Transfer> transfer_;
  std::uint64_t offset_ = 0;
  std::uint32_t crc_ = 0;
  bool ended_ = false;
};

}  // namespace

void Retries::pauseOrThrow(const Error& error, std::uint32_t failures, SteadyTime firstFailure) const {
  work_.throwIfStopped();
  if (error.kind() != ErrorKind::Unavailable || failures >= patience_.retries ||
      work_.clock.steady() - firstFailure >= patience_.retryFor) {
    fail(error.kind(), "Cannot {} [{}]: {}{}", action_, name_, error.what(),
         failures > 0 ? fmt::format(" (after {} tries)", failures + 1) : "");
  }
  sleepUnlessStopped(kFirstPause * (1U << std::min(failures, kMaxDoublings)), work_.cancellation);
}

Download downloadByHttp(std::unique_ptr<Transfer> transfer) {
  Download download{nullptr, 0, transfer->bodyBytes(), transfer->header("ETag")};
  if (download.version.empty()) {
    download.version = transfer->header("Last-Modified");
  }
  if (transfer->status() == 206) {
    // As "bytes 100-199/200", where the size may be a star.
    const auto range = transfer->header("Content-Range");
    const auto first = range.substr(range.find(' ') + 1);
    const auto start = parseLong(first.substr(0, first.find('-')));
    if (!start) {
      fail(ErrorKind::InvalidInput, "The server sent a part without saying which");
    }
    download.start = *start;
    download.bytes = parseLong(range.substr(range.find('/') + 1));
  }
  download.transfer = std::move(transfer);
  return download;
}

std::unique_ptr<ByteStream> resumingStream(Retries retries, StartDownload start, std::string version) {
  return std::make_unique<ResumingStream>(std::move(retries), std::move(start), std::move(version));
}

}  // namespace henge
