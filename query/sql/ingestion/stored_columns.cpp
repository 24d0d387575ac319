#include "query/sql/ingestion/stored_columns.hpp"

namespace henge::sql {
namespace {

bool isMadeUpName(std::string_view name) {
  constexpr std::string_view kPrefix = "EXPR$";
  return name.starts_with(kPrefix) && parseLong(name.substr(kPrefix.size()));
}

void checkName(const planner::Attribute& attribute, ast::Position position) {
  const auto& type = attribute.value.type;
  if (isMadeUpName(attribute.name)) {
    ast::failAt(position, "Every column that is stored needs a name; write AS and a name after this one");
  }
  if (attribute.name == kTimeColumn && type.kind != TypeKind::Timestamp) {
    ast::failAt(
        position,
        "Column [__time] is of type {}, but must be a TIMESTAMP; use TIME_PARSE, MILLIS_TO_TIMESTAMP or CAST",
        nameOf(type));
  }
}

Type storedTypeOf(const planner::Attribute& attribute, ast::Position position,
                  const IngestionOptions& options) {
  const auto& type = attribute.value.type;
  if (type.kind != TypeKind::Array || options.storesArrays) {
    return type;
  }
  if (valueTypeOf(type) != ValueType::StringArray) {
    ast::failAt(position, "Column [{}] is an array of numbers, which needs arrayIngestMode [array]",
                excerpt(attribute.name));
  }
  return {TypeKind::Varchar};
}

/// Queries treat the two differently, so mixing them in one column is nearly always a mistake.
void checkAgainstStored(const planner::Attribute& attribute, ast::Position position,
                        const IngestionTarget& target) {
  const auto stored = target.catalog.datasources.find(target.statement.target);
  if (stored == target.catalog.datasources.end() ||
      std::ranges::count(target.options.uncheckedColumns, attribute.name) > 0) {
    return;
  }
  const auto field = std::ranges::find(stored->second, attribute.name, &StoredField::name);
  if (field != stored->second.end() &&
      std::set{field->type.kind, attribute.value.type.kind} == std::set{TypeKind::Varchar, TypeKind::Array}) {
    ast::failAt(
        position,
        "Column [{}] is stored as {}, and would be written as {}. Convert it with {}, or name it in "
        "skipTypeVerification",
        excerpt(attribute.name), nameOf(field->type), nameOf(attribute.value.type),
        field->type.kind == TypeKind::Array ? "MV_TO_ARRAY, under arrayIngestMode [array]" : "ARRAY_TO_MV");
  }
}

}  // namespace

void planStoredColumns(planner::Attributes& attributes, std::span<const ast::Position> positions,
                       const IngestionTarget& target) {
  planner::checkListLength(attributes.size(), "The select list", positions[0]);
  ColumnNames names;
  for (std::size_t at = 0; at < attributes.size(); ++at) {
    auto& attribute = attributes[at];
    checkName(attribute, positions[at]);
    if (!names.insert(attribute.name).second) {
      ast::failAt(positions[at], "Duplicate field in SELECT: [{}]", excerpt(attribute.name));
    }
    attribute.value.type = storedTypeOf(attribute, positions[at], target.options);
    checkAgainstStored(attribute, positions[at], target);
  }
  if (!names.contains(kTimeColumn) && !target.chunks.isAll()) {
    ast::failAt(target.statement.partitionedBy.position,
                "The query has no column named __time, which every PARTITIONED BY but ALL needs");
  }
}

}  // namespace henge::sql
