// Shows how a stream begins, and still gives all of its bytes.
#pragma once

#include <memory>
#include <string>

#include "base/byte_stream.hpp"

namespace henge {

/// Holds back only the head, so the rest is read straight into the caller's buffer.
class PeekedStream final : public ByteStream {
 public:
  /// The stream must outlive this.
  PeekedStream(ByteStream& stream, std::size_t headBytes) : stream_(stream), head_(headBytes, '\0') {
    head_.resize(stream.read(head_));
  }

  PeekedStream(std::unique_ptr<ByteStream> stream, std::size_t headBytes) : PeekedStream(*stream, headBytes) {
    owned_ = std::move(stream);
  }

  [[nodiscard]] std::string_view head() const { return head_; }

  std::size_t read(std::span<char> buffer) override {
    const auto held = head_.copy(buffer.data(), buffer.size(), given_);
    given_ += held;
    return held == buffer.size() ? held : held + stream_.read(buffer.subspan(held));
  }

 private:
  std::unique_ptr<ByteStream> owned_;
  ByteStream& stream_;
  std::string head_;
  std::size_t given_ = 0;
};

}  // namespace henge
