// Gives a sink the cells of a format that has no types, such as CSV. Not thread-safe.
#pragma once

#include <deque>
#include <span>

#include "base/json_reader.hpp"
#include "ingest/format/event_sink.hpp"

namespace henge {

struct CellRule {
  std::string listDelimiter = "\x01";
  bool parsesNumbers = false;
  /// Numbers are written as 1.234,5.
  bool hasDecimalCommas = false;
  /// Cells that stand for no value, such as NA.
  std::vector<std::string> nullTexts{};
};

/// Whether it is a number such as 1,5 or 1.234,5.
bool hasDecimalComma(std::string_view cell);

/// Whether it is a number such as 1.500, whose point may part thousands.
bool mayHaveThousandsPoint(std::string_view cell);

/// Whether it has three points and no comma, so that only a numeric column should take it for a number.
bool mayBeIpAddress(std::string_view cell);

/// Respells a number such as 1.234,5 as 1234.5. Null for any other text, such as 1.5.
std::optional<std::string> withDecimalPoint(std::string_view cell);

/// Reads `listDelimiter`, `decimalSeparator` and `nullValues`.
CellRule readCellRule(const JsonField& format);

/// Reads `columns`. One without a name gets defaultColumnName().
std::vector<std::string> readColumnNames(const JsonField& format);

/// Druid's name for a column that has none: column_1 for the first.
std::string defaultColumnName(std::size_t index);

std::optional<std::string> findRepeatedName(std::span<const std::string> names);

class CellWriter {
 public:
  /// The rule must outlive this.
  CellWriter(EventSink& sink, const CellRule& rule) : sink_(sink), rule_(rule) {}

  /// Fills the current event from the cells of `row`, as far as both names and cells go. A cell without
  /// data() is null. Quotes, around the cells at the places `quoted`, make text of a word for null.
  /// False, with nothing filled, if its lists have more than kMaxEventValues.
  [[nodiscard]] bool write(std::span<const std::string> names, std::span<const std::string_view> cells,
                           std::string_view row, std::span<const std::size_t> quoted = {});

 private:
  [[nodiscard]] bool isNullText(std::string_view cell, bool isQuoted) const;
  void writeList(std::string_view cell, EventField& field);
  Scalar valueOf(std::string_view text) {
    if (rule_.hasDecimalCommas && text.find_first_of(".,") != std::string_view::npos) {
      return valueWithCommas(text);
    }
    return rule_.parsesNumbers ? numberOrText(text) : Scalar{Scalar::Kind::Cell, text};
  }
  Scalar valueWithCommas(std::string_view text);
  Scalar numberOrText(std::string_view text);

  EventSink& sink_;
  const CellRule& rule_;
  /// The current event's numbers that JSON would spell otherwise than their cells do.
  std::deque<std::string> respelled_;
};

}  // namespace henge
