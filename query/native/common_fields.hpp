// Small fields that several parts of a query spell alike.
#pragma once

#include "base/json_reader.hpp"
#include "query/plan/plan.hpp"

namespace henge::native {

Value readTextOrNull(const JsonField& field);
std::vector<Value> readTextsOrNulls(const JsonField& list);

/// A name, or an object whose type is the name.
Ordering readOrderingOr(const JsonField& field, Ordering fallback);

ValueType readValueType(const JsonField& field);

/// An expression's `outputType`. Null if it is absent or complex.
std::optional<ValueType> readOutputType(const JsonField& owner);

/// Rejects the field unless `name` is one of `outputs`.
void checkOutputName(const JsonField& field, const std::string& name,
                     const std::vector<std::string>& outputs);

/// The field's text, which must be one of `outputs`.
std::string readOutputName(const JsonField& field, const std::vector<std::string>& outputs);

/// From the `offset` and `limit` of `holder`. Where `leastLimit` allows a limit of 0, it stands for none.
Limit readLimit(const JsonField& holder, std::int64_t leastLimit = 1);

/// Druid takes any prefix of "ascending" or "descending".
bool readIsDescending(const JsonField& direction);

}  // namespace henge::native
