// The keys of a query's context that mean the same in native queries and in SQL.
#pragma once

#include "base/json_reader.hpp"
#include "query/plan/plan.hpp"

namespace henge::native {

void refuseUnsupportedOptions(const JsonField& context);
Millis readTimeout(const JsonField& context);
QueryOptions readOptions(const JsonField& context);

}  // namespace henge::native
