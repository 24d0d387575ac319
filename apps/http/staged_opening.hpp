// Opens a query by way of its stages. Use it only on the gateway's thread.
#pragma once

#include "apps/http/query_cursor.hpp"
#include "query/plan/staged_plan.hpp"

namespace henge::http {

/// Admits the query. Then as cursor.open(whole, then), which it comes down to if `stages` is null, or if the
/// broker's view changes between two of them: an answer is of one catalog position.
void openInStages(QueryCursor& cursor, Plan whole, std::shared_ptr<StagedPlan> stages,
                  Callback<QueryStart> then);

}  // namespace henge::http
