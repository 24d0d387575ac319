// Finds the attributes that names stand for.
#pragma once

#include "query/sql/planner/relation.hpp"

namespace henge::sql::planner {

/// A name that stands for that attribute, even if others are called the same.
ast::Node nameFor(const Attributes& attributes, std::size_t place, ast::Position position);

/// Null if there is none. Throws if there are several.
const Attribute* findAttribute(const ast::Node& name, const Attributes& attributes);

/// `aliases` may be suggested too.
[[noreturn]] void rejectName(const ast::Node& name, const Attributes& attributes, const Attributes* aliases);

std::string dotted(std::span<const std::string> path);

/// A name for each attribute that the star stands for.
std::vector<ast::Node> expandStar(const ast::Node& star, const Attributes& attributes);

/// Null unless the node is a whole number. Else the place, from 0, of that one of `count` items.
std::optional<std::size_t> ordinalOf(const ast::Node& node, std::size_t count);

void applyAlias(Attributes& attributes, const ast::Alias& alias, ast::Position position);

}  // namespace henge::sql::planner
