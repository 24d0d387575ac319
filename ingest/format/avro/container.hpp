// Cuts an Avro container file into its blocks, which it leaves compressed. Not thread-safe.
#pragma once

#include "ingest/source/input_source.hpp"

namespace henge::avro {

inline constexpr std::string_view kMagic = "Obj\1";

struct StoredBlock {
  std::int64_t records = 0;
  std::string bytes;
};

/// Throws InvalidInput, with a message that leaves naming the file to the caller.
class Container {
 public:
  /// Gives less than the buffer's size only at the end.
  using Read = std::function<std::size_t(std::span<char> buffer)>;

  /// Reads the header.
  Container(Read read, MemoryBudget& memory);

  /// Empty for a file of no bytes.
  [[nodiscard]] const std::string& schema() const { return schema_; }
  [[nodiscard]] const std::string& codec() const { return codec_; }

  /// Null at the end.
  std::optional<StoredBlock> next();

 private:
  void readMetadata();
  bool atEnd();
  std::int64_t readLong();
  std::string readBytes(std::int64_t count);

  Read read_;
  MemoryBudget& memory_;
  Buffer<char> buffer_;
  /// Of buffer_.
  std::string_view unread_;
  std::string schema_;
  std::string codec_ = "null";
  std::string marker_;
  std::int64_t records_ = 0;
};

}  // namespace henge::avro
