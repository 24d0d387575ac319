#include "query/native/datasource_parser.hpp"

#include "query/expression/parser.hpp"
#include "query/native/filter_parser.hpp"
#include "query/native/query_types.hpp"
#include "query/order/concatenate.hpp"
#include "query/plan/rewrites.hpp"

namespace henge::native {
namespace {

struct Reading {
  /// Null on the right of a join, which is read whole.
  const Intervals* intervals;
  const VirtualColumns* virtualColumns;
};

Relation readRelation(const JsonField& field, Reading reading);

std::string readTableName(const JsonField& field) {
  if (!field.isObject()) {
    return field.text();
  }
  field["type"].allowOnly({"table", "globalTable"});
  return field["name"].text();
}

Relation scanOfTables(std::vector<std::string> names, Reading reading) {
  return {{Scan{std::move(names), reading.intervals != nullptr ? *reading.intervals : Intervals{kEternity}}}};
}

Relation readTableSource(const JsonField& field, Reading reading) {
  return scanOfTables({readTableName(field)}, reading);
}

Relation readUnionSource(const JsonField& field, Reading reading) {
  std::vector<std::string> names;
  for (const auto& item : field["dataSources"].items()) {
    names.push_back(readTableName(item));
  }
  if (names.empty()) {
    field["dataSources"].reject("must list at least one table");
  }
  return scanOfTables(std::move(names), reading);
}

Relation timed(Relation relation, Reading reading) {
  if (reading.intervals != nullptr) {
    relation.plan.then(Within{*reading.intervals});
  }
  return relation;
}

Relation readInlineSource(const JsonField& field, Reading reading) {
  auto table = readInlineTable(field);
  auto names = columnNames({&table, 1});
  return timed({{Values{std::move(table)}}, std::move(names)}, reading);
}

Relation readLookupSource(const JsonField& field, Reading reading) {
  return timed({{ReadLookup{Expr::lookup(field["lookup"].text())}}, {{"k", "v"}}}, reading);
}

Relation readQuerySource(const JsonField& field, Reading reading) {
  auto inner = lowerQuery(field["query"].required(), true);
  auto& relation = inner.relation;
  if (relation.columns) {
    Project project{*relation.columns};
    for (const auto& [name, state] : relation.states) {
      project.columns.push_back(state.name);
    }
    relation.plan.then(std::move(project));
  }
  if (inner.timeOfAll && reading.intervals != nullptr) {
    relation.plan.then(Within{{kEternity}, *inner.timeOfAll});
    return std::move(relation);
  }
  return timed(std::move(relation), reading);
}

bool readsRight(const Expr& expr, const std::string& prefix) {
  return std::ranges::any_of(columnsOf(expr), [&](const auto& name) { return name.starts_with(prefix); });
}

/// Adds the keys to the join, and has a condition that is constant filter the right rows.
void readJoinCondition(const JsonField& field, HashJoin& join, Plan& right) {
  for (auto& part : conjunctsOf(field.parsed(parseExpression))) {
    if (columnsOf(part).empty()) {
      right.then(Filter{std::move(part)});
      continue;
    }
    auto& sides = part.arguments;
    const bool compares = part.isCallOf("eq") || part.isCallOf("notdistinctfrom");
    if (compares && readsRight(sides[0], join.rightPrefix)) {
      std::swap(sides[0], sides[1]);
    }
    if (!compares || readsRight(sides[0], join.rightPrefix) || sides[1].kind != Expr::Kind::Column ||
        !readsRight(sides[1], join.rightPrefix)) {
      field.reject(
          fmt::format("must be equalities joined by &&, each between an expression of the left side and a "
                      "column of the right, whose name starts with [{}] and is in double quotes",
                      excerpt(join.rightPrefix)));
    }
    join.keys.push_back(
        {std::move(sides[0]), sides[1].name.substr(join.rightPrefix.size()), part.name != "eq"});
  }
}

Relation readJoinSource(const JsonField& field, Reading reading) {
  static const Choices<HashJoin> kTypes{{"INNER", {}},
                                        {"LEFT", {.keepsLeft = true}},
                                        {"RIGHT", {.keepsRight = true}},
                                        {"FULL", {.keepsLeft = true, .keepsRight = true}}};
  auto join = field["joinType"].choose(kTypes);
  const auto prefix = join.rightPrefix = field["rightPrefix"].text();
  if (kTimeColumn.starts_with(prefix)) {
    field["rightPrefix"].reject("cannot be empty, or the start of [__time]");
  }
  auto relation = readRelation(field["left"].required(), reading);
  if (auto filter = readOptionalFilter(field["leftFilter"])) {
    pushFilter(relation.plan, std::move(*filter));
  }
  auto right = readRelation(field["right"].required(), {nullptr, nullptr});
  readJoinCondition(field["condition"], join, right.plan);
  for (auto& key : join.keys) {
    if (reading.virtualColumns != nullptr) {
      reading.virtualColumns->inlineInto(key.left);
    }
  }
  relation.plan.then(std::move(join));
  relation.plan.inputs.push_back(std::move(right.plan));
  if (reading.intervals != nullptr && relation.plan.as<HashJoin>()->keepsRight) {
    // In Druid, a right row without a match is at time 0.
    auto time = Expr::call("nvl", {Expr::column(kTimeColumn), Expr::literal(std::int64_t{0})});
    relation.plan.then(Compute{{{std::string(kTimeColumn), std::move(time)}}});
  }

  if (relation.columns && right.columns) {
    std::erase_if(*relation.columns, [&](const auto& name) { return name.starts_with(prefix); });
    for (const auto& name : *right.columns) {
      relation.columns->push_back(prefix + name);
    }
  } else {
    relation.columns.reset();
  }
  std::erase_if(relation.states, [&](const auto& entry) { return entry.first.starts_with(prefix); });
  for (const auto& [name, state] : right.states) {
    relation.states[prefix + name] = {prefix + state.name, state.type, state.isOnlyForGroupBy};
  }
  return relation;
}

Relation readUnnestSource(const JsonField& field, Reading reading) {
  auto relation = readRelation(field["base"].required(), reading);
  auto column = readVirtualColumn(field["virtualColumn"].required());
  if (relation.columns) {
    std::erase(*relation.columns, column.name);
    relation.columns->push_back(column.name);
  }
  relation.states.erase(column.name);
  relation.plan.then(Unnest{std::move(column)});
  if (auto filter = readOptionalFilter(field["unnestFilter"])) {
    pushFilter(relation.plan, std::move(*filter));
  }
  return relation;
}

Relation readFilterSource(const JsonField& field, Reading reading) {
  auto relation = readRelation(field["base"].required(), reading);
  if (auto filter = readOptionalFilter(field["filter"])) {
    pushFilter(relation.plan, std::move(*filter));
  }
  return relation;
}

Relation readRelation(const JsonField& field, Reading reading) {
  using Reader = Relation (*)(const JsonField&, Reading);
  static const Choices<Reader> kTypes{
      {"table", readTableSource}, {"globalTable", readTableSource}, {"union", readUnionSource},
      {"query", readQuerySource}, {"inline", readInlineSource},     {"lookup", readLookupSource},
      {"join", readJoinSource},   {"unnest", readUnnestSource},     {"filter", readFilterSource}};
  return (field.isObject() ? field["type"].chooseOr<Reader>(kTypes, readTableSource) : readTableSource)(
      field, reading);
}

}  // namespace

Relation readDatasource(const JsonField& field, const Intervals& intervals,
                        const VirtualColumns& virtualColumns) {
  return readRelation(field, {&intervals, &virtualColumns});
}

}  // namespace henge::native
