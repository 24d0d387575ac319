// The query types that describe a datasource: timeBoundary, dataSourceMetadata and segmentMetadata.
#include "query/native/query_types.hpp"

namespace henge::native {
namespace {

/// What segmentMetadata covers when it is given no intervals.
constexpr Millis kDefaultHistory = 7 * kDay;

LoweredQuery timeEdges(QueryInput input, std::vector<std::string> outputs) {
  auto plan = std::move(input.relation.plan);
  if (auto* scan = plan.as<Scan>()) {
    scan->edgesOnly = true;
  }
  Aggregate edges;
  for (const auto& name : outputs) {
    edges.aggregators.push_back({name, name == "minTime" ? "longMin" : "longMax", Expr::column(kTimeColumn)});
  }
  plan.then(std::move(edges));
  return {{std::move(plan), outputs}, makeTimeBoundaryWriter(outputs), Timestamp()};
}

std::set<MetadataShape::Fact> readAnalysisTypes(const JsonField& field) {
  using Fact = MetadataShape::Fact;
  static const Choices<Fact> kFacts{{"cardinality", Fact::Cardinality},
                                    {"minmax", Fact::MinMax},
                                    {"size", Fact::Size},
                                    {"interval", Fact::Interval},
                                    {"queryGranularity", Fact::Granularity},
                                    {"aggregators", Fact::Aggregators},
                                    {"rollup", Fact::Rollup},
                                    {"timestampSpec", Fact::Unknown},
                                    {"projections", Fact::Unknown}};
  if (!field.present()) {
    return {Fact::Cardinality, Fact::Interval, Fact::MinMax};
  }
  std::set<Fact> facts;
  for (const auto& item : field.items()) {
    facts.insert(item.choose(kFacts));
  }
  return facts;
}

std::optional<std::vector<std::string>> readIncludedColumns(const JsonField& field) {
  static const Choices<std::string_view> kTypes{{"all", "all"}, {"none", "none"}, {"list", "list"}};
  const auto type = field["type"].chooseOr<std::string_view>(kTypes, "all");
  if (type == "all") {
    return std::nullopt;
  }
  return type == "list" ? field["columns"].texts() : std::vector<std::string>();
}

}  // namespace

LoweredQuery readTimeBoundary(const JsonField& query, QueryInput input) {
  static const Choices<std::vector<std::string>> kBounds{
      {"", {"minTime", "maxTime"}}, {"minTime", {"minTime"}}, {"maxTime", {"maxTime"}}};
  return timeEdges(std::move(input), query["bound"].chooseOr(kBounds, kBounds[0].second));
}

LoweredQuery readDataSourceMetadata(const JsonField& /*query*/, QueryInput input) {
  return timeEdges(std::move(input), {"maxIngestedEventTime"});
}

LoweredQuery readSegmentMetadata(const JsonField& query, QueryInput input) {
  static const Choices<AggregatorMerge> kMerges{{"strict", AggregatorMerge::Strict},
                                                {"lenient", AggregatorMerge::Lenient},
                                                {"earliest", AggregatorMerge::Earliest},
                                                {"latest", AggregatorMerge::Latest}};
  query["filter"].refuseIfSet();
  auto plan = std::move(input.relation.plan);
  auto* scan = plan.as<Scan>();
  if (scan == nullptr || scan->filter) {
    query["dataSource"].reject("must be a table or a union for segmentMetadata");
  }
  if (!query["intervals"].present()) {
    scan->recent = kDefaultHistory;
  }
  const bool lenient = query["lenientAggregatorMerge"].flagOr(false);
  MetadataShape shape{readAnalysisTypes(query["analysisTypes"]), query["merge"].flagOr(false),
                      query["aggregatorMergeStrategy"].chooseOr(
                          kMerges, lenient ? AggregatorMerge::Lenient : AggregatorMerge::Strict),
                      scan->datasources[0]};
  using Fact = MetadataShape::Fact;
  plan.then(Describe{readIncludedColumns(query["toInclude"]),
                     shape.facts.contains(Fact::Cardinality) || shape.facts.contains(Fact::MinMax),
                     shape.facts.contains(Fact::Size)});
  return {{std::move(plan)}, makeMetadataWriter(std::move(shape))};
}

}  // namespace henge::native
