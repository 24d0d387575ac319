// Merges streams of rows that are each in the same order into one.
#pragma once

#include "query/engine/operator.hpp"

namespace henge {

/// Rows at the same time go by origin, then by input; the reverse if newest first.
OperatorPtr mergeStreams(std::vector<OperatorPtr> inputs, RowOrder order);

}  // namespace henge
