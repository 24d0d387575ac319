#include "query/sql/ingestion/options.hpp"

#include <ranges>

namespace henge::sql {
namespace {

constexpr std::int64_t kDefaultRowsPerSegment = 3'000'000;

/// Names between commas, or a string that holds a JSON list.
std::vector<std::string> readNameList(const JsonField& field) {
  const auto text = field.textOr("");
  if (text == kStructuredValue) {
    field.reject("must be one string, with commas between the names");
  }
  if (trim(text).starts_with('[')) {
    return field.parsed([](std::string_view list) {
      return JsonDocument(fmt::format(R"({{"names":{}}})", list)).root()["names"].texts();
    });
  }
  std::vector<std::string> names;
  for (const auto name : std::views::split(text, ',')) {
    names.emplace_back(trim({name.begin(), name.end()}));
  }
  return names;
}

void refuseOtherRows(const JsonField& context) {
  context["removeNullBytes"].refuseIfSet();
  if (const auto limit = context["sqlOuterLimit"]; limit.present()) {
    limit.reject("cannot be set for INSERT or REPLACE");
  }
  if (const auto sorts = context["forceSegmentSortByTime"]; !sorts.flagOr(true)) {
    sorts.reject("cannot be false: segments are always sorted by time");
  }
  refuseMiscasedKeys(context,
                     {"finalizeAggregations", "arrayIngestMode", "failOnEmptyInsert", "maxParseExceptions"});
}

}  // namespace

IngestionOptions readIngestionContext(Context context, Timestamp now) {
  // Druid's clients choose with these what the route has already settled.
  context.erase("engine");
  context.erase("executionMode");
  const auto common = readContext(context, now);
  const auto document = documentOf(context);
  const auto keys = document.root()["context"];
  refuseOtherRows(keys);
  static const Choices<bool> kArrayModes{{"array", true}, {"mvd", false}};
  const auto maxBadRows = keys["maxParseExceptions"].integerOr(0, -1);
  IngestionOptions options{
      .settings = common.settings,
      .spillAfterBytes = common.query.spillAfterBytes,
      .timeout = keys["timeout"].integerOr(0, 0) > 0 ? std::optional(common.timeout) : std::nullopt,
      .finalizesAggregations = keys["finalizeAggregations"].flagOr(true),
      .storesArrays = keys["arrayIngestMode"].chooseOr(kArrayModes, true),
      .failsIfEmpty = keys["failOnEmptyInsert"].flagOr(false),
      .maxBadRows = maxBadRows < 0 ? UINT64_MAX : static_cast<std::uint64_t>(maxBadRows),
      .rowsPerSegment =
          static_cast<std::uint64_t>(keys["rowsPerSegment"].integerOr(kDefaultRowsPerSegment, 1)),
      .sortOrder = readNameList(keys["segmentSortOrder"]),
      .uncheckedColumns = readNameList(keys["skipTypeVerification"])};
  if (keys["maxTimeChunks"].present()) {
    options.maxTimeChunks = keys["maxTimeChunks"].integer(1);
  }
  if (!options.sortOrder.empty() && options.sortOrder[0] != kTimeColumn) {
    keys["segmentSortOrder"].reject("must start with __time");
  }
  return options;
}

}  // namespace henge::sql
