// Counts what is read of a file as its task's progress.
#pragma once

#include "ingest/source/input_source.hpp"

namespace henge {

class ReportingStream final : public ByteStream {
 public:
  ReportingStream(std::unique_ptr<ByteStream> stream, const IngestContext& context)
      : stream_(std::move(stream)), context_(context) {}

  std::size_t read(std::span<char> buffer) override {
    context_.work.throwIfStopped();
    const auto count = stream_->read(buffer);
    context_.report({.bytesRead = count});
    return count;
  }

 private:
  std::unique_ptr<ByteStream> stream_;
  const IngestContext& context_;
};

/// The context must outlive the file.
inline InputFile reportedFile(InputFile file, const IngestContext& context) {
  file.open = [open = std::move(file.open), &context] {
    return std::make_unique<ReportingStream>(open(), context);
  };
  return file;
}

}  // namespace henge
