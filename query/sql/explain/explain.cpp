#include "query/sql/explain/explain.hpp"

#include "base/json_writer.hpp"

namespace henge::sql {
namespace {

std::string planTextOf(const PlannedQuery& query) {
  JsonWriter out;
  out.beginArray().beginObject().key("query").token(jsonOf(query.plan));
  out.key("signature").beginArray();
  for (const auto& [field, column] : query.outputs) {
    out.beginObject().key("name").text(column).key("type").text(runtimeTypeNameOf(field.type)).endObject();
  }
  out.endArray().key("columnMappings").beginArray();
  for (const auto& [field, column] : query.outputs) {
    out.beginObject().key("queryColumn").text(column).key("outputColumn").text(field.name).endObject();
  }
  return out.endArray().endObject().endArray().take();
}

std::string resourcesTextOf(const Plan& plan, const StatementFacts& facts) {
  std::set<std::string_view> datasources;
  if (!facts.target.empty()) {
    datasources.insert(facts.target);
  }
  for (const Scan* scan : scansOf(plan)) {
    datasources.insert(scan->datasources.begin(), scan->datasources.end());
  }
  JsonWriter out;
  out.beginArray();
  if (facts.readsExternal) {
    out.beginObject().key("name").text("EXTERNAL").key("type").text("EXTERNAL").endObject();
  }
  for (const auto name : datasources) {
    out.beginObject().key("name").text(name).key("type").text("DATASOURCE").endObject();
  }
  return out.endArray().take();
}

}  // namespace

PlannedQuery explained(const PlannedQuery& query, const StatementFacts& facts) {
  Table row{1};
  std::vector<Output> outputs;
  const auto add = [&](const std::string& name, std::string json) {
    row.set(name, constantColumn(std::move(json), ValueType::String, 1));
    outputs.push_back({{name, {TypeKind::Varchar}}, name});
  };
  add("PLAN", planTextOf(query));
  add("RESOURCES", resourcesTextOf(query.plan, facts));
  add("ATTRIBUTES", facts.attributes);
  return {{Values{std::move(row)}}, std::move(outputs), query.parameterTypes};
}

}  // namespace henge::sql
