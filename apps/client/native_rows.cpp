#include "apps/client/native_rows.hpp"

#include <algorithm>
#include <array>

#include "base/iso_time.hpp"
#include "base/text.hpp"

namespace henge::client {
namespace {

constexpr auto kSegmentFacts = std::to_array({"id", "intervals", "numRows", "queryGranularity", "rollup"});
constexpr auto kColumnFacts = std::to_array({"typeSignature", "hasMultipleValues", "hasNulls", "size",
                                             "cardinality", "minValue", "maxValue", "errorMessage"});

ColumnNames metadataColumns() {
  ColumnNames names(kSegmentFacts.begin(), kSegmentFacts.end());
  names.insert(names.end(), {"segmentSize", "column", "aggregator"});
  names.insert(names.end(), kColumnFacts.begin(), kColumnFacts.end());
  return names;
}

/// Of a dimension, an aggregator or a post-aggregator, or of one that wraps another.
std::string outputNameOf(const ExactJson& spec) {
  for (const auto* key : {"delegate", "outputName", "dimension", "name", "aggregator"}) {
    if (spec[key].kind != ExactJson::Kind::Null) {
      return outputNameOf(spec[key]);
    }
  }
  return spec.text;
}

void appendOutputNames(ColumnNames& names, const ExactJson& specs) {
  if (specs.kind == ExactJson::Kind::List) {
    std::ranges::transform(specs.items, std::back_inserter(names), outputNameOf);
  } else if (specs.kind != ExactJson::Kind::Null) {
    names.push_back(outputNameOf(specs));
  }
}

/// Scans and lists give milliseconds where all other answers have ISO 8601.
Row withIsoTime(Row row, const ColumnNames& names, std::string_view timeName) {
  const auto at = static_cast<std::size_t>(std::ranges::find(names, timeName) - names.begin());
  if (at < std::min(names.size(), row.size()) && row[at].kind == ExactJson::Kind::Number) {
    if (const auto millis = parseLong(row[at].text)) {
      row[at] = ExactJson::ofText(formatTime(fromMillis(*millis)));
    }
  }
  return row;
}

}  // namespace

NativeRows::NativeRows(const ExactJson& query, RowPrinter& printer)
    : query_(query), printer_(printer), type_(lowerCase(query["queryType"].text)) {}

void NativeRows::add(const ExactJson& item) {
  const auto& result = item[type_ == "groupby" ? "event" : "result"];
  if (type_ == "scan") {
    addBatch(item);
  } else if (type_ == "segmentmetadata") {
    addSegment(item);
  } else if (item.kind == ExactJson::Kind::List) {
    addGroupList(item);
  } else if (result.kind == ExactJson::Kind::List) {
    for (const auto& entry : result.items) {
      addGroup(item["timestamp"], entry);
    }
  } else {
    addGroup(item["timestamp"], result);
  }
}

void NativeRows::finish() {
  if (columns_.empty()) {
    printer_.setColumns(expectedColumns());
  }
  printer_.finish();
}

void NativeRows::addGroup(const ExactJson& timestamp, const ExactJson& outputs) {
  ColumnNames names{"timestamp"};
  Row row{timestamp};
  names.insert(names.end(), outputs.keys.begin(), outputs.keys.end());
  row.insert(row.end(), outputs.items.begin(), outputs.items.end());
  print(names, row);
}

/// With resultAsArray a row has no names, and no time at the granularity `all`.
void NativeRows::addGroupList(const ExactJson& cells) {
  auto names = expectedColumns();
  if (cells.items.size() < names.size()) {
    names.erase(names.begin());
    print(names, cells.items);
  } else {
    print(names, withIsoTime(cells.items, names, "timestamp"));
  }
}

void NativeRows::addBatch(const ExactJson& batch) {
  ColumnNames names;
  appendOutputNames(names, batch["columns"]);
  for (const auto& event : batch["events"].items) {
    const auto& own = event.kind == ExactJson::Kind::Object ? event.keys : names;
    print(own, withIsoTime(event.items, own, "__time"));
  }
}

/// A row for each of its columns, or one if the query includes none.
void NativeRows::addSegment(const ExactJson& segment) {
  const auto& columns = segment["columns"].keys;
  for (std::size_t at = 0; at < std::max<std::size_t>(columns.size(), 1); ++at) {
    const auto name = columns.empty() ? ExactJson() : ExactJson::ofText(columns[at]);
    Row row;
    for (const auto* fact : kSegmentFacts) {
      row.push_back(segment[fact]);
    }
    row.insert(row.end(), {segment["size"], name, segment["aggregators"][name.text]});
    for (const auto* fact : kColumnFacts) {
      row.push_back(segment["columns"][name.text][fact]);
    }
    print(metadataColumns(), row);
  }
}

void NativeRows::print(const ColumnNames& names, const Row& row) {
  if (names.size() != row.size()) {
    fail(ErrorKind::Internal, "A row of the answer has {} for {}", counted(row.size(), "cell"),
         counted(names.size(), "column"));
  }
  if (names != columns_) {
    columns_ = names;
    printer_.setColumns(names);
  }
  printer_.add(row);
}

ColumnNames NativeRows::expectedColumns() const {
  if (type_ == "segmentmetadata") {
    return metadataColumns();
  }
  if (type_ == "search") {
    return {"timestamp", "dimension", "value", "count"};
  }
  if (type_ == "datasourcemetadata") {
    return {"timestamp", "maxIngestedEventTime"};
  }
  if (type_ == "timeboundary") {
    const auto& bound = query_["bound"].text;
    return bound.empty() ? ColumnNames{"timestamp", "minTime", "maxTime"} : ColumnNames{"timestamp", bound};
  }
  ColumnNames names;
  if (type_ == "scan") {
    appendOutputNames(names, query_["columns"]);
    return names;
  }
  names.emplace_back("timestamp");
  if (type_ != "timeseries") {
    appendOutputNames(names, query_[type_ == "topn" ? "dimension" : "dimensions"]);
  }
  appendOutputNames(names, query_["aggregations"]);
  appendOutputNames(names, query_["postAggregations"]);
  return names;
}

std::string flatRowsOf(std::string_view nativeQuery, std::string_view answer) {
  const auto query = ExactJson::parse(nativeQuery);
  const auto printer = makeRowPrinter(RowFormat::Json);
  NativeRows rows(query, *printer);
  JsonItemReader reader([&](const ExactJson& item) { rows.add(item); });
  reader.read(answer);
  reader.read("");
  rows.finish();
  return printer->take();
}

}  // namespace henge::client
