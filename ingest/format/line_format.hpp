// What the formats share in which each line, of a file or of a message, is read by itself.
#pragma once

#include "ingest/format/input_format.hpp"

namespace henge {

/// The line is UTF-8, and has neither its end nor a byte order mark.
using LineParser = std::function<void(std::string_view line, const EventPlace& place)>;

class LineFormat : public InputFormat {
 public:
  [[nodiscard]] BlockReader readFile(ByteStream& stream, std::string name, std::size_t blockBytes,
                                     const FormatContext& context) const final;
  [[nodiscard]] MessageParser readMessages(EventSink& sink, const FormatContext& context) const final;

 private:
  /// Made, called and destroyed on one thread, once for each block or fetch.
  [[nodiscard]] virtual LineParser parseLines(EventSink& sink, const FormatContext& context) const = 0;
  [[nodiscard]] virtual bool readsBlankLines() const { return false; }

  void readLines(std::string_view text, EventPlace place, std::int64_t step, const LineParser& parse,
                 EventSink& sink) const;
};

/// Druid's lines format: each line is an event with the one field `line`.
InputFormatPtr readLinesFormat(const JsonField& field, FormatUse use);

}  // namespace henge
