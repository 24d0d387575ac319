// What a statement's context chooses. These throw InvalidInput, naming the key.
#pragma once

#include "base/json_reader.hpp"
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

/// Has the keys under `context`, so that they are read by the same code as a native query's.
JsonDocument documentOf(const Context& context);

/// Unknown keys are ignored, which for these would give another answer than was meant.
void refuseMiscasedKeys(const JsonField& context, std::initializer_list<std::string_view> keys);

Options readContext(const Context& context, Timestamp now);

}  // namespace henge::sql
