#include "ingest/format/delimited/delimited_format.hpp"

#include "ingest/format/delimited/column_names.hpp"
#include "ingest/format/delimited/delimited_events.hpp"

namespace henge {
namespace {

/// As in Druid, an inputFormat that has columns takes no notice of hasHeaderRow, the parseSpec's name for it.
bool readFindsColumns(const JsonField& field, bool hasColumns) {
  const auto older = field["hasHeaderRow"];
  const auto newer = field["findColumnsFromHeader"];
  const bool heedsOlder = !hasColumns || isParseSpec(field);
  const bool finds = newer.flagOr(heedsOlder && older.flagOr(false));
  if (heedsOlder && older.flagOr(finds) != finds) {
    older.reject("contradicts findColumnsFromHeader");
  }
  if (!finds && !hasColumns) {
    field["columns"].reject(fmt::format("is required unless {} is true",
                                        isParseSpec(field) ? "hasHeaderRow" : "findColumnsFromHeader"));
  }
  return finds;
}

class DelimitedFormat final : public InputFormat {
 public:
  DelimitedFormat(const JsonField& field, Dialect dialect)
      : stated_{std::move(dialect), readColumnNames(field)},
        rule_(readCellRule(field)),
        linesToSkip_(field["skipHeaderRows"].integerOr(0, 0)) {
    auto& delimiter = stated_.dialect.delimiter;
    delimiter = field["delimiter"].textOr(delimiter);
    if (delimiter.empty() || delimiter.find_first_of("\"\r\n") != std::string::npos) {
      field["delimiter"].reject("must not be empty, or hold a quote or a line end");
    }
    if (delimiter == rule_.listDelimiter) {
      field["listDelimiter"].reject("must differ from the delimiter; it is \\u0001 unless it is set");
    }
    if (readFindsColumns(field, !stated_.columns.empty())) {
      stated_.columns.clear();
    }
    for (const auto& name : stated_.columns) {
      if (name.find(delimiter) != std::string::npos) {
        field["columns"].reject(
            fmt::format("has the delimiter in [{}]; list each name by itself", excerpt(name)));
      }
    }
    stated_.leastCells = stated_.columns.size();
    rule_.parsesNumbers = field["tryParseNumbers"].flagOr(false);
    stated_.decimalsAreUnknown = !field["decimalSeparator"].present() && rule_.listDelimiter != ",";
  }

  [[nodiscard]] BlockReader readFile(ByteStream& stream, std::string name, std::size_t blockBytes,
                                     const FormatContext& context) const override {
    LineBlocks lines(stream, std::move(name), blockBytes);
    const auto layout =
        std::make_shared<const TableLayout>(findLayout(lines, stated_, linesToSkip_, context));
    RecordRule rows{
        [splitter = RowSplitter(layout->dialect)](std::string_view text, std::int64_t /*line*/) mutable {
          return splitter.wholeRowsLength(text);
        },
        "; is a closing quote missing?"};
    return readBlocks(std::move(lines), std::move(rows),
                      [this, layout](std::string_view text, EventPlace place, EventSink& sink) {
                        DelimitedEvents(sink, *layout, rule_, FormatUse::Files).read(text, place);
                      });
  }

  [[nodiscard]] MessageParser readMessages(EventSink& sink, const FormatContext& context) const override {
    const auto events = std::make_shared<DelimitedEvents>(sink, stated_, rule_, FormatUse::Messages);
    return [this, &sink, events, context](std::string_view message, const EventPlace& place) {
      auto rows = message;
      for (auto count = linesToSkip_; count > 0 && !rows.empty(); --count) {
        RowSplitter splitter({stated_.dialect.delimiter, stated_.dialect.quotes, true});
        if (isReorderedHeader(splitter.split(takeLine(rows)).cells, stated_.columns)) {
          sink.rejectEvent(place, message,
                           "The header has the columns in another order; set findColumnsFromHeader");
          return;
        }
      }
      const auto body = stated_.columns.empty() ? readWithHeader(rows, place, sink, context) : rows;
      if (trim(body).empty() && !trim(message).empty()) {
        sink.rejectEvent(
            place, message,
            "The message has no row after its header. Each message is read like a file; if it has "
            "no header, set columns instead of findColumnsFromHeader and skipHeaderRows");
      } else if (!stated_.columns.empty()) {
        events->read(rows, place);
      }
    };
  }

 private:
  /// Gives what follows the header.
  std::string_view readWithHeader(std::string_view text, const EventPlace& place, EventSink& sink,
                                  const FormatContext& context) const {
    text.remove_prefix(std::min(text.find_first_not_of("\r\n"), text.size()));
    RowSplitter splitter({stated_.dialect.delimiter, stated_.dialect.quotes, true});
    const auto& header = splitter.split(text);
    const auto body = text.substr(header.length);
    if (trim(body).empty()) {
      return body;
    }
    if (auto layout = attempt([&] { return layoutOfHeader(header, stated_.dialect, context); });
        layout.ok()) {
      layout.value().decimalsAreUnknown = stated_.decimalsAreUnknown;
      DelimitedEvents(sink, layout.value(), rule_, FormatUse::Messages).read(body, place);
    } else {
      sink.rejectEvent(place, text, layout.error().what());
    }
    return body;
  }

  /// Has no columns if headers give them.
  TableLayout stated_;
  CellRule rule_;
  std::int64_t linesToSkip_;
};

}  // namespace

std::optional<JsonField> findHeaderOption(const JsonField& field) {
  if (readFindsColumns(field, !readColumnNames(field).empty())) {
    return field[field["findColumnsFromHeader"].present() ? "findColumnsFromHeader" : "hasHeaderRow"];
  }
  const auto skipped = field["skipHeaderRows"];
  return skipped.integerOr(0, 0) > 0 ? std::optional(skipped) : std::nullopt;
}

InputFormatPtr readCsvFormat(const JsonField& field, FormatUse /*use*/) {
  return std::make_shared<DelimitedFormat>(field, Dialect{",", Dialect::Quotes::Strict});
}

InputFormatPtr readTsvFormat(const JsonField& field, FormatUse /*use*/) {
  return std::make_shared<DelimitedFormat>(field, Dialect{"\t", Dialect::Quotes::Lenient});
}

}  // namespace henge
