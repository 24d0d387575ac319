// Reads a batch task's input as blocks of whole lines. Not thread-safe.
#pragma once

#include "ingest/spec/specs.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name

namespace henge {

struct LineBlock {
  /// The lines, then kInputPadding spare bytes.
  Buffer<char> padded;
  std::string source;
  std::int64_t firstLine = 1;

  [[nodiscard]] std::string_view text() const;
};

class LineBlocks {
 public:
  static constexpr std::size_t kMaxLineBytes = 64 * kMiB;

  /// Throws InvalidInput if there is no file to read.
  LineBlocks(const InputSource& source, std::size_t blockBytes);

  /// Null at the end. Throws InvalidInput, naming the file.
  std::optional<LineBlock> next();

 private:
  void openNextFile();
  /// False at the end of the file.
  bool readMore(Buffer<char>& bytes);
  LineBlock cut(Buffer<char> bytes, std::size_t end);

  std::size_t blockBytes_;
  /// The next is last.
  std::vector<Path> files_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string name_;
  std::int64_t line_ = 1;
  /// What follows the last line given.
  Buffer<char> rest_;
};

}  // namespace henge
