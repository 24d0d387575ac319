#include "ingest/source/packing/decompress.hpp"

#include <algorithm>

#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/bytes.hpp"
#include "base/error.hpp"

namespace henge {
namespace {

/// Enough for the highest level of xz, and what zstd allows by default.
constexpr std::size_t kMaxWindowBytes = 128 * kMiB;

enum class Decoded : std::uint8_t { Part, End, Damage, LargeWindow };

/// Of one stream.
class Codec {
 public:
  Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;

  /// Drops what it has used from the front of both spans. The input is empty only at the end of the file.
  virtual Decoded decode(std::span<char>& input, std::span<char>& output) = 0;
};

/// The libraries of gzip, bzip2 and xz give their streams the same members.
template <class Stream, class Step>
auto stepThrough(Stream& stream, std::span<char>& input, std::span<char>& output, Step step) {
  using Bytes = decltype(stream.next_out);
  const auto room = std::min(output.size(), kGiB);
  stream.next_in = reinterpret_cast<Bytes>(input.data());
  stream.avail_in = input.size();
  stream.next_out = reinterpret_cast<Bytes>(output.data());
  stream.avail_out = room;
  const auto status = step();
  input = input.last(stream.avail_in);
  output = output.subspan(room - stream.avail_out);
  return status;
}

void requireStarted(bool started) {
  if (!started) {
    throw std::bad_alloc();
  }
}

class GzipCodec final : public Codec {
 public:
  GzipCodec() { requireStarted(inflateInit2(&stream_, MAX_WBITS + 16) == Z_OK); }
  ~GzipCodec() override { inflateEnd(&stream_); }

  Decoded decode(std::span<char>& input, std::span<char>& output) override {
    const auto status = stepThrough(stream_, input, output, [&] { return inflate(&stream_, Z_NO_FLUSH); });
    if (status == Z_STREAM_END) {
      return Decoded::End;
    }
    return status == Z_OK || status == Z_BUF_ERROR ? Decoded::Part : Decoded::Damage;
  }

 private:
  z_stream stream_{};
};

class Bzip2Codec final : public Codec {
 public:
  Bzip2Codec() { requireStarted(BZ2_bzDecompressInit(&stream_, 0, 0) == BZ_OK); }
  ~Bzip2Codec() override { BZ2_bzDecompressEnd(&stream_); }

  Decoded decode(std::span<char>& input, std::span<char>& output) override {
    const auto status = stepThrough(stream_, input, output, [&] { return BZ2_bzDecompress(&stream_); });
    if (status == BZ_STREAM_END) {
      return Decoded::End;
    }
    return status == BZ_OK ? Decoded::Part : Decoded::Damage;
  }

 private:
  bz_stream stream_{};
};

/// Reads all the streams itself, since the format allows padding between them.
class XzCodec final : public Codec {
 public:
  XzCodec() {
    requireStarted(lzma_stream_decoder(&stream_, kMaxWindowBytes + kMiB, LZMA_CONCATENATED) == LZMA_OK);
  }
  ~XzCodec() override { lzma_end(&stream_); }

  Decoded decode(std::span<char>& input, std::span<char>& output) override {
    const auto action = input.empty() ? LZMA_FINISH : LZMA_RUN;
    switch (stepThrough(stream_, input, output, [&] { return lzma_code(&stream_, action); })) {
      case LZMA_OK:
      case LZMA_BUF_ERROR:
        return Decoded::Part;
      case LZMA_STREAM_END:
        return Decoded::End;
      case LZMA_MEMLIMIT_ERROR:
        return Decoded::LargeWindow;
      default:
        return Decoded::Damage;
    }
  }

 private:
  lzma_stream stream_{};
};

class ZstdCodec final : public Codec {
 public:
  ZstdCodec() { requireStarted(context_ != nullptr); }
  ~ZstdCodec() override { ZSTD_freeDCtx(context_); }

  Decoded decode(std::span<char>& input, std::span<char>& output) override {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    const auto status = ZSTD_decompressStream(context_, &to, &from);
    input = input.subspan(from.pos);
    output = output.subspan(to.pos);
    switch (ZSTD_getErrorCode(status)) {
      case ZSTD_error_no_error:
        return status == 0 ? Decoded::End : Decoded::Part;
      case ZSTD_error_frameParameter_windowTooLarge:
        return Decoded::LargeWindow;
      default:
        return Decoded::Damage;
    }
  }

 private:
  ZSTD_DCtx* context_ = ZSTD_createDCtx();
};

std::unique_ptr<Codec> codecFor(Packing packing) {
  switch (packing) {
    case Packing::Gzip:
      return std::make_unique<GzipCodec>();
    case Packing::Bzip2:
      return std::make_unique<Bzip2Codec>();
    case Packing::Xz:
      return std::make_unique<XzCodec>();
    default:
      return std::make_unique<ZstdCodec>();
  }
}

class DecompressedStream final : public ByteStream {
 public:
  DecompressedStream(Packing packing, std::unique_ptr<ByteStream> stored, std::string name)
      : packing_(packing), stored_(std::move(stored)), name_(std::move(name)), codec_(codecFor(packing)) {}

  std::size_t read(std::span<char> buffer) override {
    auto output = buffer;
    while (!output.empty()) {
      if (input_.empty()) {
        input_ = std::span(held_).first(stored_->read(held_));
      }
      if (!codec_ && (input_.empty() || input_.front() == '\0')) {
        skipPadding();
        break;
      }
      decodeInto(output);
    }
    return buffer.size() - output.size();
  }

 private:
  /// The tar of macOS fills up its last block with zeros, even after compressing.
  void skipPadding() {
    for (; !input_.empty(); input_ = std::span(held_).first(stored_->read(held_))) {
      if (std::ranges::count(input_, '\0') != std::ssize(input_)) {
        failAsDamaged(name_, "its compressed data has a gap");
      }
    }
  }

  void decodeInto(std::span<char>& output) {
    if (!codec_) {
      codec_ = codecFor(packing_);
    }
    const auto unused = input_.size() + output.size();
    switch (codec_->decode(input_, output)) {
      case Decoded::End:
        codec_.reset();
        break;
      case Decoded::Part:
        if (input_.size() + output.size() == unused) {
          failAsDamaged(name_, "it ends in the middle of its compressed data");
        }
        break;
      case Decoded::Damage:
        failAsDamaged(name_, "its compressed data is not valid");
      case Decoded::LargeWindow:
        fail(ErrorKind::ResourceLimit,
             "[{}] asks for a window of more than the limit of {} MiB; compress it with a smaller one", name_,
             kMaxWindowBytes / kMiB);
    }
  }

  Packing packing_;
  std::unique_ptr<ByteStream> stored_;
  std::string name_;
  /// Null between streams.
  std::unique_ptr<Codec> codec_;
  Buffer<char> held_ = Buffer<char>(128 * kKiB);
  std::span<char> input_;
};

}  // namespace

std::unique_ptr<ByteStream> decompress(Packing packing, std::unique_ptr<ByteStream> stored,
                                       std::string name) {
  return std::make_unique<DecompressedStream>(packing, std::move(stored), std::move(name));
}

}  // namespace henge
