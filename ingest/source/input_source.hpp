// Where a batch's bytes come from. Everything here may block, and throws errors that name the file.
#pragma once

#include "base/json_reader.hpp"
#include "ingest/context.hpp"

namespace henge {

/// Used by one thread at a time, which need not always be the same.
class ByteStream {
 public:
  virtual ~ByteStream() = default;

  /// Fills the buffer, and gives less than its size only at the end.
  virtual std::size_t read(std::span<char> buffer) = 0;
};

struct InputFile {
  /// A path or a URL, without secrets.
  std::string name;
  /// As it is stored. Null if the source does not say.
  std::optional<std::uint64_t> bytes;
  /// Gives the bytes as they are stored.
  std::function<std::unique_ptr<ByteStream>()> open;
};

/// Lists a source's files, always in the same order, and throws if there are none. The context must outlive
/// them.
using InputSource = std::function<std::vector<InputFile>(const IngestContext&)>;

/// Druid's inputSource, or the older firehose. Only reads the spec.
InputSource readInputSource(const JsonField& field);

InputSource inlineSource(std::string data);

}  // namespace henge
