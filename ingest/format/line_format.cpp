#include "ingest/format/line_format.hpp"

#include "ingest/format/line_blocks.hpp"
#include "ingest/format/text_lines.hpp"

namespace henge {
namespace {

class WholeLinesFormat final : public LineFormat {
  [[nodiscard]] LineParser parseLines(EventSink& sink, const FormatContext& /*context*/) const override {
    return [&sink](std::string_view line, const EventPlace& place) {
      if (auto* field = sink.field("line")) {
        field->values.push_back({Scalar::Kind::Text, line});
      }
      sink.endEvent(place, line);
    };
  }

  [[nodiscard]] bool readsBlankLines() const override { return true; }
};

}  // namespace

BlockReader LineFormat::readFile(ByteStream& stream, std::string name, std::size_t blockBytes,
                                 const FormatContext& context) const {
  return readBlocks({stream, std::move(name), blockBytes}, {},
                    [this, context](std::string_view text, EventPlace place, EventSink& sink) {
                      readLines(text, place, 1, parseLines(sink, context), sink);
                    });
}

MessageParser LineFormat::readMessages(EventSink& sink, const FormatContext& context) const {
  return [this, &sink, parse = parseLines(sink, context)](std::string_view message, const EventPlace& place) {
    readLines(message, place, 0, parse, sink);
  };
}

void LineFormat::readLines(std::string_view text, EventPlace place, std::int64_t step,
                           const LineParser& parse, EventSink& sink) const {
  const bool allIsUtf8 = isUtf8(text);
  for (; !text.empty(); place.number += step) {
    // Files that were joined with cat have marks in the middle.
    const auto line = withoutByteOrderMark(takeLine(text));
    if (!allIsUtf8 && !isUtf8(line)) {
      sink.rejectEvent(place, line, std::string(kNotUtf8));
    } else if (!trim(line).empty() || readsBlankLines()) {
      parse(line, place);
    }
  }
}

InputFormatPtr readLinesFormat(const JsonField& /*field*/, FormatUse /*use*/) {
  return std::make_shared<WholeLinesFormat>();
}

}  // namespace henge
