#include "ingest/source/unpack.hpp"

#include <zlib.h>

namespace henge {
namespace {

class PlainOrGzip final : public Unpacked {
 public:
  explicit PlainOrGzip(const InputFile& file) : name_(file.name), stored_(file.open()) {
    refill();
    isGzip_ = std::string_view(buffer_.data(), zlib_.avail_in).starts_with("\x1F\x8B");
    inflateInit2(&zlib_, MAX_WBITS + 16);
  }
  PlainOrGzip(const PlainOrGzip&) = delete;
  PlainOrGzip& operator=(const PlainOrGzip&) = delete;
  ~PlainOrGzip() override { inflateEnd(&zlib_); }

  std::optional<std::string> nextMember() override {
    return std::exchange(begun_, true) ? std::nullopt : std::optional(name_);
  }

  std::size_t read(std::span<char> buffer) override {
    if (!isGzip_) {
      const auto held = std::min<std::size_t>(zlib_.avail_in, buffer.size());
      std::copy_n(std::exchange(zlib_.next_in, zlib_.next_in + held), held, buffer.data());
      zlib_.avail_in -= held;
      return held + stored_->read(buffer.subspan(held));
    }
    zlib_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    zlib_.avail_out = buffer.size();
    while (zlib_.avail_out > 0 && (zlib_.avail_in > 0 || refill() || zlib_.total_in > 0)) {
      if (const int status = inflate(&zlib_, Z_NO_FLUSH); status == Z_STREAM_END) {
        inflateReset(&zlib_);
      } else if (status != Z_OK) {
        fail(ErrorKind::InvalidInput, "[{}] is damaged or cut short", name_);
      }
    }
    return buffer.size() - zlib_.avail_out;
  }

 private:
  bool refill() {
    zlib_.next_in = reinterpret_cast<Bytef*>(buffer_.data());
    zlib_.avail_in = stored_->read(buffer_);
    return zlib_.avail_in > 0;
  }

  std::string name_;
  std::unique_ptr<ByteStream> stored_;
  std::vector<char> buffer_ = std::vector<char>(256 * kKiB);
  z_stream zlib_{};
  bool isGzip_ = false;
  bool begun_ = false;
};

}  // namespace

std::unique_ptr<Unpacked> unpack(const InputFile& file) {
  return std::make_unique<PlainOrGzip>(file);
}

}  // namespace henge
