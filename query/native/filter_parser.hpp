// Druid's filters and having specs, as conditions.
#pragma once

#include <optional>

#include "base/json_reader.hpp"
#include "query/expression/expr.hpp"
#include "query/order/ordering.hpp"

namespace henge::native {

/// Null if the field is absent.
std::optional<Expr> readOptionalFilter(const JsonField& field);
Expr readFilter(const JsonField& field);

/// `outputs` are the names that a comparison may read.
Expr readHaving(const JsonField& field, const std::vector<std::string>& outputs);

/// The test of `subject` that a search query or filter makes. Null never passes.
Expr readSearchSpec(const JsonField& field, Expr subject);

/// A name, or an object whose type is the name.
Ordering readOrderingOr(const JsonField& field, Ordering fallback);

ValueType readValueType(const JsonField& field);

/// The field's text, which must be one of `outputs`.
std::string readOutputName(const JsonField& field, const std::vector<std::string>& outputs);

}  // namespace henge::native
