#include "query/sql/planner/names.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "query/sql/planner/suggestion.hpp"

namespace henge::sql::planner {
namespace {

/// A schema before the table's name adds nothing, since tables of one name need aliases.
bool isUnder(const Attribute& attribute, std::span<const std::string> qualifiers) {
  return qualifiers.empty() ? !attribute.needsQualifier : attribute.qualifier == qualifiers.back();
}

std::span<const std::string> qualifiersOf(const ast::Node& name) {
  return std::span(name.path).first(name.path.size() - 1);
}

std::string tableSuggestionFor(const std::string& table, const Attributes& attributes) {
  std::vector<std::string_view> tables;
  for (const auto& attribute : attributes) {
    if (tables.empty() || tables.back() != attribute.qualifier) {
      tables.emplace_back(attribute.qualifier);
    }
  }
  return suggestionFor(table, tables);
}

}  // namespace

ast::Node nameFor(const Attributes& attributes, std::size_t place, ast::Position position) {
  return {.kind = NodeKind::Name,
          .position = position,
          .path = {attributes[place].name},
          .value = static_cast<std::int64_t>(place)};
}

const Attribute* findAttribute(const ast::Node& name, const Attributes& attributes) {
  if (const auto* place = std::get_if<std::int64_t>(&name.value)) {
    return &attributes.at(*place);
  }
  const Attribute* found = nullptr;
  for (const auto& attribute : attributes) {
    if (attribute.name != name.path.back() || !isUnder(attribute, qualifiersOf(name))) {
      continue;
    }
    if (found != nullptr && !isSameExpr(found->value.expr, attribute.value.expr)) {
      failAt(name.position, "Column '{}' is ambiguous; {}", dotted(name.path),
             found->qualifier == attribute.qualifier
                 ? "give the columns or tables of that name different aliases"
                 : fmt::format("it is in both '{}' and '{}'", excerpt(found->qualifier),
                               excerpt(attribute.qualifier)));
    }
    found = &attribute;
  }
  return found;
}

void rejectName(const ast::Node& name, const Attributes& attributes, const Attributes* aliases) {
  const auto qualifiers = qualifiersOf(name);
  std::vector<std::string_view> known;
  for (const auto& attribute : attributes) {
    if (isUnder(attribute, qualifiers)) {
      known.emplace_back(attribute.name);
    }
  }
  if (qualifiers.empty()) {
    if (aliases != nullptr) {
      std::ranges::transform(*aliases, std::back_inserter(known),
                             [](const Attribute& alias) { return std::string_view(alias.name); });
    }
    const auto suggestion = suggestionFor(name.path[0], known);
    failAt(name.position, "Column '{}' not found in any table{}", dotted(name.path),
           suggestion.empty() ? "; if it is meant as text, put it in single quotes" : suggestion);
  }
  if (!known.empty()) {
    failAt(name.position, "Column '{}' not found in table '{}'{}", excerpt(name.path.back()),
           dotted(qualifiers), suggestionFor(name.path.back(), known));
  }
  const auto whole = dotted(name.path);
  const bool isOneName = std::ranges::find(attributes, whole, &Attribute::name) != attributes.end();
  failAt(name.position, "Table '{}' not found{}", dotted(qualifiers),
         isOneName ? fmt::format(R"(; write "{}" for the column of that name)", whole)
                   : tableSuggestionFor(qualifiers.back(), attributes));
}

std::string dotted(std::span<const std::string> path) {
  return excerpt(fmt::to_string(fmt::join(path, ".")));
}

std::vector<ast::Node> expandStar(const ast::Node& star, const Attributes& attributes) {
  std::vector<ast::Node> names;
  for (std::size_t place = 0; place < attributes.size(); ++place) {
    if (isUnder(attributes[place], star.path)) {
      names.push_back(nameFor(attributes, place, star.position));
    }
  }
  if (names.empty() && star.path.empty()) {
    failAt(star.position, "SELECT * needs a FROM clause");
  }
  if (names.empty()) {
    failAt(star.position, "Table '{}' not found{}", dotted(star.path),
           tableSuggestionFor(star.path.back(), attributes));
  }
  return names;
}

std::optional<std::size_t> ordinalOf(const ast::Node& node, std::size_t count) {
  const auto kind = node.type.kind;
  if (node.kind != NodeKind::Literal || (kind != TypeKind::Integer && kind != TypeKind::Bigint)) {
    return std::nullopt;
  }
  const auto ordinal = std::get<std::int64_t>(node.value);
  if (ordinal < 1 || std::cmp_greater(ordinal, count)) {
    failAt(node.position, "Ordinal {} is out of range: the select list has {}", ordinal,
           counted(count, "column"));
  }
  return ordinal - 1;
}

void applyAlias(Attributes& attributes, const ast::Alias& alias, ast::Position position) {
  if (!alias.columns.empty() && alias.columns.size() != attributes.size()) {
    failAt(position, "The alias '{}' names {}, but its table has {}", excerpt(alias.name),
           counted(alias.columns.size(), "column"), attributes.size());
  }
  for (std::size_t at = 0; at < attributes.size(); ++at) {
    attributes[at].qualifier = alias.name.empty() ? attributes[at].qualifier : alias.name;
    attributes[at].name = alias.columns.empty() ? attributes[at].name : alias.columns[at];
  }
}

}  // namespace henge::sql::planner
