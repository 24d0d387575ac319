#include "ingest/sample/preview.hpp"

#include "ingest/build/row_merger.hpp"
#include "ingest/live_schema.hpp"
#include "ingest/parse/row_builder.hpp"
#include "query/native/writers/cells.hpp"

namespace henge {
namespace {

/// No column of a spec can have this name.
constexpr std::string_view kEntryColumn;
/// An event, its row, and both in the answer.
constexpr std::size_t kCopiesOfAnEvent = 3;

std::vector<std::string> namesIn(const Table& table) {
  std::vector<std::string> names;
  std::ranges::transform(table.columns, std::back_inserter(names), &NamedColumn::name);
  return names;
}

std::size_t bytesAsJson(const Table& row) {
  const auto names = namesIn(row);
  JsonWriter out;
  native::Cells(row, names).writeMembers(out, 0);
  return out.size();
}

void writeItem(JsonWriter& out, const RecordedField::Item& item) {
  switch (item.kind) {
    case Scalar::Kind::Null:
      out.null();
      break;
    case Scalar::Kind::Number:
      out.value(parseNumber(item.text));
      break;
    case Scalar::Kind::Boolean:
      out.flag(item.text == "true");
      break;
    case Scalar::Kind::State:
      out.text(toBase64(item.text));
      break;
    default:
      out.text(excerpt(item.text, SIZE_MAX));
  }
}

void writeDimension(JsonWriter& out, const DimensionSpec& dimension) {
  static constexpr std::array kListNames{"SORTED_ARRAY", "SORTED_SET", "ARRAY"};
  out.beginObject().key("type").text(dimension.findsType ? "auto" : lowerCase(typeName(dimension.type)));
  out.key("name").text(dimension.name);
  out.key("multiValueHandling").text(kListNames.at(static_cast<std::size_t>(dimension.lists)));
  out.key("createBitmapIndex").flag(dimension.findsType || dimension.type == ValueType::String).endObject();
}

}  // namespace

Preview::Preview(const DataSchema& schema, const SampleLimits& limits, bool eventsAreJson,
                 MemoryBudget& memory)
    : schema_(schema), limits_(limits), eventsAreJson_(eventsAreJson), memory_(memory, "Sampling") {}

bool Preview::add(RecordedEvent event) {
  // A builder reports only totals, so each event gets its own.
  std::size_t rowBytes = 0;
  RowBuilder builder(schema_, [&](const Table& row) { rowBytes += bytesAsJson(row); });
  event.replay(builder);
  const auto report = builder.finish();
  if (report.thrownAway > 0) {
    return true;
  }
  memoryBytes_ += event.bytes() + rowBytes;
  memory_.resize(kCopiesOfAnEvent * memoryBytes_);
  auto input = inputOf(event);
  auto& entry = entries_.emplace_back(Entry{std::move(event), std::move(input)});
  entry.makesRow = report.unparseable == 0;
  if (!report.samples.empty()) {
    entry.error = entry.event.describe(report.samples[0].problem);
  }
  answerBytes_ += entry.input.size() + rowBytes + entry.error.value_or("").size();
  return entries_.size() < limits_.rows && memoryBytes_ < limits_.memoryBytes &&
         answerBytes_ <= limits_.answerBytes;
}

std::string Preview::inputOf(const RecordedEvent& event) const {
  if (event.rejection) {
    return "";
  }
  // A featureSpec lets through what is not quite JSON.
  if (eventsAreJson_ && attempt([&] { return JsonDocument(event.input); }).ok()) {
    return std::string(withoutByteOrderMark(event.input));
  }
  JsonWriter out;
  out.beginObject();
  for (const auto& field : event.fields) {
    out.key(field.name);
    if (field.isList || field.values.size() > 1) {
      out.beginArray();
      std::ranges::for_each(field.values, [&](const auto& item) { writeItem(out, item); });
      out.endArray();
    } else {
      writeItem(out, field.values.empty() ? RecordedField::Item() : field.values[0]);
    }
  }
  return out.endObject().take();
}

std::pair<Table, Vector> Preview::rollUp() const {
  std::vector<Table> tables;
  Vector numbers;
  RowBuilder builder(schema_, [&](Table table) { tables.push_back(std::move(table)); });
  for (std::size_t at = 0; at < entries_.size(); ++at) {
    if (entries_[at].makesRow) {
      entries_[at].event.replay(builder);
      numbers.longs.push_back(static_cast<std::int64_t>(at));
    }
  }
  if (const auto report = builder.finish(); report.processed + report.processedWithError != numbers.rows()) {
    fail(ErrorKind::InvalidInput, "The events cannot be loaded together{}",
         report.samples.empty() ? "" : ": " + report.samples.back().problem);
  }
  if (tables.empty()) {
    return {};
  }
  for (std::size_t first = 0; auto& table : tables) {
    table.set(kEntryColumn, makeColumn(numbers.slice(first, table.rows)));
    first += table.rows;
  }
  auto rollup = schema_.rollup;
  rollup.metrics.push_back({std::string(kEntryColumn), "longMin", Expr::column(kEntryColumn)});
  auto rows = RowMerger(std::move(tables), rollup).table();
  auto firstEntries = rows.find(kEntryColumn)->readAll();
  std::erase_if(rows.columns, [](const NamedColumn& column) { return column.name == kEntryColumn; });
  return {std::move(rows), std::move(firstEntries)};
}

void Preview::writeColumns(JsonWriter& out, const Table& rows) const {
  const auto columns = liveSchemaOf(schema_, std::array{&rows});
  for (const bool isPhysical : {false, true}) {
    out.key(isPhysical ? "physicalDimensions" : "logicalDimensions").beginArray();
    for (const auto& column : columns) {
      const auto listed = std::ranges::find(schema_.dimensions, column.name, &DimensionSpec::name);
      if (listed != schema_.dimensions.end()) {
        writeDimension(out, *listed);
      } else if (!column.isMetric && column.name != kTimeColumn) {
        writeDimension(
            out,
            {.name = column.name, .type = column.type, .findsType = isPhysical && schema_.discoversTypes});
      }
    }
    out.endArray();
  }
  out.key("logicalSegmentSchema").beginArray();
  for (const auto& column : columns) {
    out.beginObject().key("name").text(column.name).key("type");
    column.type == ValueType::State ? out.text(fmt::format("COMPLEX<{}>", column.complexName))
                                    : out.text(typeName(column.type));
    out.endObject();
  }
  out.endArray();
}

void Preview::writeData(JsonWriter& out, const Table& rows, const Vector& firstEntries) const {
  std::vector<std::optional<std::size_t>> rowOfEntry(entries_.size());
  for (std::size_t row = 0; row < rows.rows; ++row) {
    rowOfEntry[firstEntries.longs[row]] = row;
  }
  const auto names = namesIn(rows);
  const native::Cells cells(rows, names);
  out.key("data").beginArray();
  for (std::size_t at = 0; at < entries_.size(); ++at) {
    const auto& entry = entries_[at];
    if (!rowOfEntry[at] && !entry.error) {
      continue;
    }
    out.beginObject();
    if (!entry.input.empty()) {
      out.key("input").token(entry.input);
    }
    if (rowOfEntry[at]) {
      cells.writeMembers(out.key("parsed").beginObject(), *rowOfEntry[at]);
      out.endObject();
    }
    if (entry.error) {
      out.key("unparseable").flag(true).key("error").text(*entry.error);
    }
    out.endObject();
  }
  out.endArray();
}

std::string Preview::answer() const {
  const auto [rows, firstEntries] = rollUp();
  JsonWriter out;
  out.beginObject().key("numRowsRead").count(entries_.size()).key("numRowsIndexed");
  out.integer(std::ranges::count_if(entries_, [](const Entry& entry) { return !entry.error; }));
  writeColumns(out, rows);
  writeData(out, rows, firstEntries);
  return out.endObject().take();
}

}  // namespace henge
