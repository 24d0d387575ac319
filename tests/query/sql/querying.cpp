#include "tests/query/sql/querying.hpp"

#include "base/text.hpp"
#include "query/expression/cast.hpp"
#include "query/sql/syntax/parser.hpp"
#include "query/sql/writers/output_cells.hpp"

namespace henge::test {
namespace {

void addFields(std::vector<sql::StoredField>& fields, const Table& segment) {
  for (const auto& [name, column] : segment.columns) {
    const auto type =
        name == kTimeColumn ? sql::Type{sql::TypeKind::Timestamp} : sql::typeOfStored(column->type());
    const auto known = std::ranges::find(fields, name, &sql::StoredField::name);
    if (known == fields.end()) {
      fields.push_back({name, type});
    } else if (known->type != type) {
      *known = {name, sql::typeOfStored(commonType(valueTypeOf(known->type), column->type())), true};
    }
  }
}

std::string shownCell(const Value& value, const sql::Type& type, const TimeZone& zone) {
  if (isNull(value) || (!isTime(type.kind) && type.kind != sql::TypeKind::Boolean)) {
    return textOf(value);
  }
  const auto number = std::get<std::int64_t>(value);
  return isTime(type.kind) ? formatTime(fromMillis(number), zone) : fmt::format("{}", number != 0);
}

void appendRows(std::string& text, const Table& table, std::span<const sql::Output> outputs,
                const TimeZone& zone) {
  std::vector<sql::OutputCells> columns;
  for (const auto& output : outputs) {
    columns.emplace_back(table, output);
  }
  for (std::size_t row = 0; row < table.rows; ++row) {
    text += text.empty() ? "" : " | ";
    for (std::size_t at = 0; at < outputs.size(); ++at) {
      text.append(at == 0 ? "" : " ").append(shownCell(columns[at].at(row), outputs[at].field.type, zone));
    }
  }
}

}  // namespace

Database::Database(const std::map<std::string, std::vector<Table>>& datasources)
    : segments_(Datasource::ofNamed(datasources)) {
  for (const auto& [name, segments] : datasources) {
    for (const auto& segment : segments) {
      addFields(catalog_.datasources[name], segment);
    }
  }
}

void Database::addLookup(const std::string& name, const LookupTable::Entries& entries) {
  catalog_.lookups.insert(name);
  lookups_[name] = LookupTable::encode(entries);
}

sql::PlannedQuery Database::plan(std::string_view text, const std::vector<sql::Typed>& parameters) const {
  auto planned = sql::planStatement(sql::parseStatement(text), catalog_, settings_, parameters);
  planned.plan = withLookups(std::move(planned.plan));
  return planned;
}

Plan Database::withLookups(Plan plan) const {
  forEachExpr(plan, [&](Expr& root) {
    forEachNode(root, [&](Expr& node) {
      if (node.kind == Expr::Kind::Lookup && lookups_.contains(node.name)) {
        node.data = lookups_.at(node.name);
      }
    });
  });
  return plan;
}

Plan Database::lastStageOf(StagedPlan& stages, Layout layout, const WorkContext& context) {
  for (; !stages.isAtLast(); stages.endStage()) {
    segments_->run(withLookups(stages.currentPlan()), layout, context, [&](const Chunk& chunk) {
      for (const auto& part : chunk.rows) {
        stages.add(part.table);
      }
    });
  }
  return withLookups(stages.currentPlan());
}

sql::PlannedQuery Database::describe(std::string_view text) const {
  return sql::planStatement(sql::parseStatement(text), catalog_, settings_, std::nullopt);
}

std::string Database::rows(std::string_view text, const std::vector<sql::Typed>& parameters) {
  INFO(excerpt(text, 1000));
  const auto planned = plan(text, parameters);
  return segments_->inEveryLayout([&](Layout layout, const WorkContext& context) {
    std::string shown;
    // Sealed layouts take the stages, so that both ways must agree.
    const auto stages = planned.stages && layout.sealed ? plan(text, parameters).stages : nullptr;
    segments_->run(stages ? lastStageOf(*stages, layout, context) : planned.plan, layout, context,
                   [&](const Chunk& chunk) {
                     for (const auto& part : chunk.rows) {
                       appendRows(shown, part.table, planned.outputs, settings_.zone);
                     }
                   });
    return shown;
  });
}

std::string Database::columns(std::string_view text) const {
  std::string shown;
  for (const auto& [field, column] : describe(text).outputs) {
    shown += fmt::format("{}{}:{}", shown.empty() ? "" : " ", field.name, nameOf(field.type));
  }
  return shown;
}

Database sampleDatabase() {
  const auto* sales = "shop:STRING item:STRING units:LONG price:DOUBLE";
  Database database(
      {{"sales",
        {tableOf(sales, R"(["2024-01-01T01", "north", "tea", 3, 2.5],
                                         ["2024-01-01T02", "south", "tea", 1, 3.0],
                                         ["2024-01-01T03", "north", "jam", null, 4.0])"),
         tableOf(sales, R"(["2024-01-02T01", "south", "jam", 5, null],
                                         ["2024-01-02T02", null, "tea", 2, 2.0],
                                         ["2024-01-02T03", "north", "tea", 4, 2.5])")}},
       {"shops", {tableOf("shop:STRING city:STRING", R"(["2020", "north", "Oslo"], ["2021", "south", "Rome"],
                                                             ["2022", "west", "Cork"])")}},
       {"posts", {tableOf("title:STRING tags:STRING", R"(["2020", "one", ["a", "b"]], ["2021", "two", ["b"]],
                                                              ["2022", "three", null])")}}});
  database.addLookup("regions", {{"Oslo", "cold"}, {"Rome", "warm"}});
  return database;
}

}  // namespace henge::test
