// Druid's extraction functions, as expressions.
#pragma once

#include "base/json_reader.hpp"
#include "query/expression/expr.hpp"

namespace henge::native {

/// The text that the function gives for each value of `subject`.
Expr readExtraction(const JsonField& field, Expr subject);

/// The same for the spec's `extractionFn`, which may have its older name.
Expr readExtractionOf(const JsonField& spec, Expr subject);

/// An object of keys and values, as the bytes that LookupTable reads.
Blob readLookupMap(const JsonField& map);

/// {"type": "map", "map": {...}}, as a lookup that carries its data.
Expr readInlineLookup(const JsonField& field);

/// `spec` says what becomes of a value that `lookup` lacks.
Expr readLookupOf(const JsonField& spec, Expr lookup, Expr subject);

}  // namespace henge::native
