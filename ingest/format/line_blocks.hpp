// Reads a text file as blocks of whole lines, or of whole records that may span lines. Not thread-safe.
#pragma once

#include "base/bytes.hpp"
#include "ingest/format/input_format.hpp"
#include "ingest/format/text_lines.hpp"

namespace henge {

struct LineBlock {
  /// The lines, then kInputPadding spare bytes.
  Buffer<char> padded;
  std::int64_t firstLine = 1;

  [[nodiscard]] std::string_view text() const;
};

/// What a file is cut between. Each function gets a text and the number of its first line, and may throw.
struct RecordRule {
  /// The length of the records at the start of a text that are sure to be whole, however it goes on.
  std::function<std::size_t(std::string_view, std::int64_t)> wholeLength =
      [](std::string_view text, std::int64_t /*line*/) { return wholeLinesLength(text); };
  /// Ends the message about a record that is too long.
  std::string_view hint{};
  /// Sees the text that ends the file. May be null.
  std::function<void(std::string_view, std::int64_t)> checkLast{};
};

/// Everything here throws InvalidInput, naming the file.
class LineBlocks {
 public:
  static constexpr std::size_t kMaxLineBytes = 64 * kMiB;

  /// Refuses a file that starts as one of a known binary format.
  LineBlocks(ByteStream& stream, std::string name, std::size_t blockBytes);

  /// Whole lines from where the next block starts: about `bytes` of them, and one at least unless the file
  /// has ended. They live until the next call.
  std::string_view peek(std::size_t bytes);
  /// As peek(), but just that many bytes unless the file ends first.
  std::string_view peekBytes(std::size_t bytes);
  /// Drops the first bytes of what peek() gave.
  void skip(std::size_t bytes);

  /// Null at the end.
  std::optional<LineBlock> next(const RecordRule& rule = {});

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Where the next block starts.
  [[nodiscard]] std::int64_t line() const { return line_; }

 private:
  std::string_view wholeRecords(std::size_t bytes, const RecordRule& rule);

  /// Null once it has ended.
  ByteStream* stream_;
  std::string name_;
  std::size_t blockBytes_;
  std::int64_t line_ = 1;
  /// What follows the last block given.
  Buffer<char> rest_;
};

/// Parses a block's text, whose first line is at `place`. Runs on any thread.
using BlockParser = std::function<void(std::string_view text, EventPlace place, EventSink& sink)>;

BlockReader readBlocks(LineBlocks lines, RecordRule rule, BlockParser parse);

}  // namespace henge
