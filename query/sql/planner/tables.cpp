// Tables by name: a WITH, a datasource, a lookup or a system table. Also those of table functions.
#include "base/text.hpp"
#include "query/expression/functions.hpp"
#include "query/sql/ingestion/table_functions.hpp"
#include "query/sql/planner/queries.hpp"
#include "query/sql/planner/suggestion.hpp"

namespace henge::sql::planner {
namespace {

template <class Map>
std::vector<std::string_view> namesIn(const Map& map) {
  std::vector<std::string_view> names;
  names.reserve(map.size());
  for (const auto& [name, value] : map) {
    names.emplace_back(name);
  }
  return names;
}

[[noreturn]] void rejectTable(const std::string& name, std::string_view schema,
                              const std::vector<std::string_view>& known, ast::Position position) {
  failAt(position, "Object '{}' not found{}{}", excerpt(name),
         schema == kDatasourceSchema ? "" : fmt::format(" within '{}'", schema), suggestionFor(name, known));
}

const std::vector<StoredField>& fieldsOfDatasource(const std::string& name, Scope scope,
                                                   ast::Position position) {
  const auto& catalog = scope.planning->catalog();
  if (catalog.whenRead) {
    catalog.whenRead(name);
  }
  const auto& datasources = catalog.datasources;
  const auto found = datasources.find(name);
  if (found == datasources.end()) {
    auto known = namesIn(datasources);
    for (const auto* with = scope.with; with != nullptr; with = with->outer) {
      std::ranges::transform(with->entries, std::back_inserter(known),
                             [](const auto& entry) { return std::string_view(entry.name); });
    }
    rejectTable(name, kDatasourceSchema, known, position);
  }
  return found->second;
}

Relation scanOf(std::vector<std::string> datasources, const std::vector<StoredField>& fields) {
  Relation relation{{Scan{std::move(datasources), {kEternity}}}};
  for (const auto& [name, type, isMixed] : fields) {
    auto value = Expr::column(name);
    if (isMixed && type.kind != TypeKind::Complex) {
      value = convertedTo(std::move(value), valueTypeOf(type));
    }
    relation.attributes.push_back({name, {std::move(value), type}});
  }
  return relation;
}

Relation planLookup(const std::string& name, const Catalog& catalog, ast::Position position) {
  if (!catalog.lookups.contains(name)) {
    rejectTable(name, kLookupSchema, {catalog.lookups.begin(), catalog.lookups.end()}, position);
  }
  const Type text{TypeKind::Varchar};
  return {{ReadLookup{Expr::lookup(name)}},
          {{"k", {Expr::column("k"), text}}, {"v", {Expr::column("v"), text}}}};
}

Relation planSystemTable(const std::string& schema, const std::string& name, const Catalog& catalog,
                         ast::Position position) {
  const auto tables = catalog.system.find(schema);
  if (tables == catalog.system.end()) {
    auto known = namesIn(catalog.system);
    known.insert(known.end(), {kDatasourceSchema, kLookupSchema});
    const auto whole = schema + '.' + name;
    failAt(position, "Schema '{}' not found{}", excerpt(schema),
           catalog.datasources.contains(whole)
               ? fmt::format(R"(; write "{}" for the datasource of that name)", whole)
               : suggestionFor(schema, known));
  }
  const auto table = tables->second.find(name);
  if (table == tables->second.end()) {
    rejectTable(name, schema, namesIn(tables->second), position);
  }
  Relation relation{{Values{table->second.rows}}};
  for (const auto& field : table->second.fields) {
    relation.attributes.push_back({field.name, {Expr::column(field.name), field.type}});
  }
  return relation;
}

Relation planStoredTable(const ast::Source& source, Scope scope) {
  auto path = std::span(source.path);
  // JDBC calls the one catalog by the name of the default schema.
  if (path.size() == 3 && path[0] == kDatasourceSchema) {
    path = path.subspan(1);
  }
  if (path.size() > 2) {
    failAt(source.position, "Object '{}' not found", dotted(path));
  }
  const auto& name = path.back();
  if (path.size() == 1 || path[0] == kDatasourceSchema) {
    return scanOf({name}, fieldsOfDatasource(name, scope, source.position));
  }
  if (scope.planning->externals() && (path[0] == kSystemSchema || path[0] == kInformationSchema)) {
    failAt(source.position, "INSERT and REPLACE cannot read the tables of {}", path[0]);
  }
  const auto& catalog = scope.planning->catalog();
  return path[0] == kLookupSchema ? planLookup(name, catalog, source.position)
                                  : planSystemTable(path[0], name, catalog, source.position);
}

}  // namespace

Relation planTable(const ast::Source& source, Scope scope) {
  for (const auto* with = scope.with; with != nullptr && source.path.size() == 1; with = with->outer) {
    const auto found = std::ranges::find(with->entries, source.path[0], &NamedQueries::Entry::name);
    if (found != with->entries.end()) {
      scope.planning->grow(found->size, source.position);
      return found->relation;
    }
  }
  auto relation = planStoredTable(source, scope);
  scope.planning->grow({1, relation.attributes.size()}, source.position);
  applyAlias(relation.attributes, {source.path.back()}, source.position);
  return relation;
}

Relation planAppend(const ast::Source& source, Scope scope) {
  std::vector<StoredField> fields;
  for (const auto& name : source.path) {
    const auto& own = fieldsOfDatasource(name, scope, source.position);
    scope.planning->grow({1, own.size()}, source.position);
    for (const auto& field : own) {
      const auto known = std::ranges::find(fields, field.name, &StoredField::name);
      if (known == fields.end()) {
        fields.push_back(field);
        continue;
      }
      known->isMixed = known->isMixed || field.isMixed || known->type != field.type;
      known->type =
          blaming(source.position, [&] { return commonTypeOf(std::array{known->type, field.type}); });
    }
  }
  return scanOf(source.path, fields);
}

Relation planExternal(const ast::Source& source, Scope scope) {
  auto& planning = *scope.planning;
  auto& externals = planning.externals();
  if (!externals) {
    failAt(source.position,
           "{} can be read only by an INSERT or REPLACE that is posted to /druid/v2/sql/task",
           source.call->function);
  }
  Relation relation{{Exchange{.number = static_cast<std::uint32_t>(externals->size())}}};
  auto& table = externals->emplace_back(
      blaming(source.position, [&] { return readTableCall(*source.call, planning); }));
  table.position = source.position;
  planning.grow({1, table.columns.size()}, source.position);
  Project project;
  for (auto& [field, column] : table.columns) {
    column = planning.freshName();
    project.columns.push_back(column);
    relation.attributes.push_back({field.name, {Expr::column(column), field.type}});
  }
  // Pruning this tells which fields must be parsed.
  relation.plan.then(std::move(project));
  return relation;
}

}  // namespace henge::sql::planner
