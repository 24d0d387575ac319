// Druid's filters, having specs and search specs, as conditions.
#pragma once

#include <optional>

#include "base/json_reader.hpp"
#include "query/filter/conditions.hpp"

namespace henge::native {

/// Null if the field is absent.
std::optional<Expr> readOptionalFilter(const JsonField& field);
Expr readFilter(const JsonField& field);

/// `outputs` are the names that a comparison may read.
Expr readHaving(const JsonField& field, const std::vector<std::string>& outputs);

/// The values that a search query finds. Only the type `all` finds null.
Expr readSearchSpec(const JsonField& spec, Expr subject);
/// The same as one test on single values, which is unknown for null.
Expr readSearchTest(const JsonField& spec, Expr subject);
Expr readRegexTest(const JsonField& pattern, Expr subject, conditions::Span span = conditions::Span::Part);

}  // namespace henge::native
