// What a statement's context chooses. These throw InvalidInput, naming the key.
#pragma once

#include "query/plan/plan.hpp"
#include "query/sql/request/request.hpp"
#include "query/sql/settings.hpp"
#include "query/sql/syntax/ast.hpp"

namespace henge::sql {

/// Stands in a Context for a list or an object, which no key that Henge reads takes.
inline constexpr std::string_view kStructuredValue = "a list or object";

struct Options {
  Settings settings{};
  Millis timeout{};
  QueryOptions query{};
  std::optional<bool> stringifiesArrays{};
};

/// The last of one name wins.
void applyAssignments(Context& context, std::span<const ast::Assignment> assignments);

std::optional<std::string> queryIdIn(const Context& context);

Options readContext(const Context& context, Timestamp now);

}  // namespace henge::sql
