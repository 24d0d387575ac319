#include "ingest/spec/stored_input.hpp"

#include "base/iso_time.hpp"
#include "base/json_time.hpp"
#include "query/native/filter_parser.hpp"
#include "segment/table.hpp"

namespace henge {
namespace {

void readListedSegments(const JsonField& field, StoredInput& input) {
  auto& all = input.choice.intervals;
  for (const auto& item : field.items()) {
    const SegmentId id{item["segmentId"].text()};
    auto& window = input.windows[id];
    std::ranges::copy(readIntervals(item["intervals"].required()), std::back_inserter(window));
    window = condense(std::move(window));
    all.insert(all.end(), window.begin(), window.end());
    input.choice.ids.insert(id);
  }
  all = condense(std::move(all));
}

std::optional<ColumnNames> readNamesOrAll(const JsonField& field) {
  const auto names = field.texts();
  return field.present() ? std::optional(ColumnNames(names.begin(), names.end())) : std::nullopt;
}

}  // namespace

bool StoredInput::reads(std::string_view column, const SegmentEntry& segment) const {
  const auto& listed = segment.rollup.findMetric(column) == nullptr ? dimensions : metrics;
  return column == kTimeColumn || !listed || listed->contains(column);
}

StoredInput readStoredInput(const JsonField& field, DataSchema& schema) {
  StoredInput input{.choice = {readName(field["dataSource"]), {}},
                    .filter = native::readOptionalFilter(field["filter"]),
                    .isFirehose = lowerCase(field["type"].text()) != "druid"};
  readListedSegments(field["segments"], input);
  if (field["interval"].present() == !input.windows.empty()) {
    field.reject("needs either interval or segments");
  }
  if (field["interval"].present()) {
    input.choice.intervals = {field["interval"].parsed(parseInterval)};
  }
  input.isInPlace = input.choice.datasource == schema.datasource;
  schema.readsStoredRows = true;
  if (input.isFirehose) {
    input.dimensions = readNamesOrAll(field["dimensions"]);
    input.metrics = readNamesOrAll(field["metrics"]);
    schema.timestamp = {.field = std::string(kTimeColumn), .format = TimestampSpec::Format::Milliseconds};
  }
  return input;
}

}  // namespace henge
