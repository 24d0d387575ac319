// Changes a file's bytes on their way to its format.
#pragma once

#include "ingest/format/input_format.hpp"

namespace henge {

/// Gives what convert() makes of another stream, which must outlive it.
class FilteredStream : public ByteStream {
 public:
  explicit FilteredStream(ByteStream& source) : source_(source) {}

  std::size_t read(std::span<char> buffer) final;

 private:
  virtual std::string convert(std::string_view piece, bool isLast) = 0;

  ByteStream& source_;
  std::string converted_;
  std::size_t given_ = 0;
  bool hasEnded_ = false;
};

/// Gets a file and its name.
using StreamFilter = std::function<std::unique_ptr<ByteStream>(ByteStream&, const std::string&)>;

/// Reads files through the filter. `option` is what asked for it, and is refused for messages.
InputFormatPtr withFilter(InputFormatPtr format, StreamFilter filter, const JsonField& option, FormatUse use);

}  // namespace henge
