// Druid's functions that Henge knows and does not offer.
#include "query/sql/functions/registry.hpp"

namespace henge::sql::functions {

std::optional<std::string_view> refusalOf(std::string_view name) {
  struct Refusal {
    std::string_view reason;
    std::vector<std::string_view> names;
  };
  static const std::vector<Refusal> kRefusals{
      {"there are no nested JSON columns",
       {"JSON_KEYS", "JSON_MERGE", "JSON_OBJECT", "JSON_PATHS", "JSON_QUERY", "JSON_QUERY_ARRAY",
        "JSON_VALUE", "PARSE_JSON", "TRY_PARSE_JSON", "TO_JSON_STRING"}},
      {"there are no Bloom filters", {"BLOOM_FILTER", "BLOOM_FILTER_TEST"}},
      {"there are no tuple sketches",
       {"DS_TUPLE_DOUBLES", "DS_TUPLE_DOUBLES_INTERSECT", "DS_TUPLE_DOUBLES_METRICS_SUM_ESTIMATE",
        "DS_TUPLE_DOUBLES_NOT", "DS_TUPLE_DOUBLES_UNION"}},
      {"use APPROX_QUANTILE_DS or DS_QUANTILES_SKETCH",
       {"APPROX_QUANTILE", "APPROX_QUANTILE_FIXED_BUCKETS", "TDIGEST_QUANTILE", "TDIGEST_GENERATE_SKETCH",
        "SPECTATOR_COUNT", "SPECTATOR_PERCENTILE"}},
  };
  for (const auto& [reason, names] : kRefusals) {
    if (std::ranges::find(names, name) != names.end()) {
      return reason;
    }
  }
  return std::nullopt;
}

}  // namespace henge::sql::functions
