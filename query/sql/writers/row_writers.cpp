#include "query/sql/writers/row_writers.hpp"

#include "base/iso_time.hpp"
#include "query/sql/writers/output_cells.hpp"

namespace henge::sql {
namespace {

std::string sqlTypeNameOf(const Type& type) {
  return type.kind == TypeKind::Complex ? "OTHER" : nameOf(type);
}

/// By RFC 4180.
void writeCsvText(JsonWriter& out, std::string_view text) {
  if (std::ranges::none_of(text,
                           [](char at) { return at == ',' || at == '"' || at == '\n' || at == '\r'; })) {
    out.verbatim(text);
    return;
  }
  out.verbatim("\"");
  for (auto quote = text.find('"'); quote != std::string_view::npos; quote = text.find('"')) {
    out.verbatim(text.substr(0, quote + 1)).verbatim("\"");
    text.remove_prefix(quote + 1);
  }
  out.verbatim(text).verbatim("\"");
}

/// A format is the text around the cells, which is worked out once, and one of two ways to spell a cell.
class RowWriter final : public native::ResultWriter {
 public:
  RowWriter(const AnswerShape& shape, std::vector<Output> outputs, CellStyle style)
      : ResultWriter(isJsonArray(shape.format)),
        format_(shape.format),
        outputs_(std::move(outputs)),
        style_(std::move(style)) {
    for (const auto& output : outputs_) {
      const auto key = hasKeys() ? JsonWriter().key(output.field.name).take() : "";
      beforeCells_.push_back((beforeCells_.empty() ? "" : ",") + key);
    }
    if (shape.hasHeader) {
      hasKeys() ? writeKeyedHeader(shape) : writeHeaderRows(shape);
    }
  }

  static bool isJsonArray(AnswerFormat format) {
    return format == AnswerFormat::Objects || format == AnswerFormat::Arrays;
  }

 private:
  /// The last time is kept, since neighbours often share theirs.
  struct DecodedOutput {
    TypeKind kind;
    Vector values;
    DictionaryPtr dictionary;
    std::optional<std::int64_t> formattedMillis{};
    std::string formatted{};
  };

  [[nodiscard]] bool isCsv() const { return format_ == AnswerFormat::Csv; }
  [[nodiscard]] bool hasKeys() const {
    return format_ == AnswerFormat::Objects || format_ == AnswerFormat::ObjectLines;
  }

  template <class WriteCell>
  void writeRow(WriteCell writeCell) {
    if (!isCsv()) {
      hasKeys() ? out().beginObject() : out().beginArray();
    }
    for (std::size_t at = 0; at < outputs_.size(); ++at) {
      out().verbatim(beforeCells_[at]);
      writeCell(at);
    }
    if (!isCsv()) {
      hasKeys() ? out().endObject() : out().endArray();
    }
    if (!isJsonArray(format_)) {
      out().verbatim("\n");
    }
    isEmpty_ = false;
  }

  void writeKeyedHeader(const AnswerShape& shape) {
    writeRow([&](std::size_t at) {
      if (!shape.hasTypes && !shape.hasSqlTypes) {
        out().null();
        return;
      }
      out().beginObject();
      if (shape.hasTypes) {
        out().key("type").text(runtimeTypeNameOf(outputs_[at].field.type));
      }
      if (shape.hasSqlTypes) {
        out().key("sqlType").text(sqlTypeNameOf(outputs_[at].field.type));
      }
      out().endObject();
    });
  }

  void writeHeaderRows(const AnswerShape& shape) {
    writeRow([&](std::size_t at) { writeText(outputs_[at].field.name); });
    if (shape.hasTypes) {
      writeRow([&](std::size_t at) { writeText(runtimeTypeNameOf(outputs_[at].field.type)); });
    }
    if (shape.hasSqlTypes) {
      writeRow([&](std::size_t at) { writeText(sqlTypeNameOf(outputs_[at].field.type)); });
    }
  }

  /// A column for each output, in order.
  [[nodiscard]] Table shownColumns(Table table) const override {
    Table shown{table.rows};
    for (const auto& [field, name] : outputs_) {
      const auto column = table.find(name);
      shown.columns.push_back(
          {field.name, column ? column : constantColumn({}, ValueType::Long, table.rows)});
    }
    return shown;
  }

  void writeRows(const Rows& rows, const std::optional<Interval>& /*extent*/) override {
    std::vector<DecodedOutput> decoded;
    for (std::size_t at = 0; at < outputs_.size(); ++at) {
      const auto& field = outputs_[at].field;
      const auto column = readAsDeclared(rows.table.columns[at].column, field);
      decoded.push_back({field.type.kind, column->readAll(), column->dictionary()});
    }
    for (std::size_t row = 0; row < rows.table.rows; ++row) {
      writeRow([&](std::size_t at) { writeCell(decoded[at], row); });
    }
  }

  void writeCell(DecodedOutput& column, std::size_t row) {
    const auto& values = column.values;
    if (values.isNullAt(row)) {
      writeNull();
    } else if (values.type == ValueType::String) {
      writeText((*column.dictionary)[values.ids[row]]);
    } else if (values.type == ValueType::Long) {
      writeLong(column, values.longs[row]);
    } else if (isFloating(values.type)) {
      writeFloating(values.doubles[row], values.type);
    } else {
      writeArray(arrayAsJson((*column.dictionary)[values.ids[row]], values.type));
    }
  }

  void writeNull() {
    if (isCsv()) {
      writeText("");
    } else {
      out().null();
    }
  }

  void writeFloating(double value, ValueType type) {
    if (isCsv()) {
      out().verbatim(formatFloating(value, type));
    } else {
      out().floating(value, type);
    }
  }

  void writeArray(std::string_view json) {
    if (style_.stringifiesArrays || isCsv()) {
      writeText(json);
    } else {
      out().token(json);
    }
  }

  void writeLong(DecodedOutput& column, std::int64_t value) {
    if (column.kind == TypeKind::Boolean) {
      out().flag(value != 0);
    } else if (isTime(column.kind)) {
      if (std::exchange(column.formattedMillis, value) != value) {
        column.formatted = formatTime(fromMillis(value), style_.zone);
      }
      writeText(column.formatted);
    } else {
      out().integer(value);
    }
  }

  void writeText(std::string_view text) {
    if (!isCsv()) {
      out().text(text);
    } else if (text.empty() && outputs_.size() == 1) {
      // An empty line would be taken for the end.
      out().verbatim("\"\"");
    } else {
      writeCsvText(out(), text);
    }
  }

  /// Lines of JSON end in two newlines even where there are none.
  void finish() override {
    if (isEmpty_ && !isCsv() && !isJsonArray(format_)) {
      out().verbatim("\n");
    }
  }

  AnswerFormat format_;
  std::vector<Output> outputs_;
  CellStyle style_;
  std::vector<std::string> beforeCells_;
  bool isEmpty_ = true;
};

}  // namespace

std::string_view contentTypeOf(AnswerFormat format) {
  if (RowWriter::isJsonArray(format)) {
    return "application/json";
  }
  return format == AnswerFormat::Csv ? "text/csv; charset=utf-8" : "text/plain; charset=utf-8";
}

native::ResultWriterPtr makeRowWriter(const AnswerShape& shape, std::vector<Output> outputs,
                                      CellStyle style) {
  return std::make_unique<RowWriter>(shape, std::move(outputs), std::move(style));
}

}  // namespace henge::sql
