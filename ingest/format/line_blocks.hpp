// Reads a file as blocks of whole lines. Not thread-safe.
#pragma once

#include "ingest/source/input_source.hpp"
#include "segment/vector.hpp"

namespace henge {

struct LineBlock {
  /// The lines, then kInputPadding spare bytes.
  Buffer<char> padded;
  std::int64_t firstLine = 1;

  [[nodiscard]] std::string_view text() const;
};

class LineBlocks {
 public:
  static constexpr std::size_t kMaxLineBytes = 64 * kMiB;

  LineBlocks(ByteStream& stream, std::string name, std::size_t blockBytes)
      : stream_(&stream), name_(std::move(name)), blockBytes_(blockBytes) {}

  /// Null at the end. Throws InvalidInput, naming the file.
  std::optional<LineBlock> next();

 private:
  /// False at the end of the file.
  bool readMore(Buffer<char>& bytes);
  LineBlock cut(Buffer<char> bytes, std::size_t end);

  /// Null once it has ended.
  ByteStream* stream_;
  std::string name_;
  std::size_t blockBytes_;
  std::int64_t line_ = 1;
  /// What follows the last line given.
  Buffer<char> rest_;
};

}  // namespace henge
