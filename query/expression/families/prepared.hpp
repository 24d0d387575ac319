// For functions whose later arguments, such as a pattern or a period, are costly to prepare. Those are nearly
// always literals, and are then prepared once; otherwise, for each row.
#pragma once

#include <array>

#include "query/expression/number_wise.hpp"
#include "query/expression/registry.hpp"

namespace henge::expression {

/// The values of the arguments after the first. Nulls stand for those that are left out.
using Settings = std::array<Value, 3>;

/// `prepare` may give no function, for a result that is always null. The function sees a null first argument
/// only with Nulls::Pass.
NodePtr preparedRowWise(const Call& call, ValueType result, std::vector<NodePtr> arguments,
                        std::function<RowFunction(const Settings&)> prepare, Nulls nulls = Nulls::Propagate);

/// The same for a kernel from longs to longs, which may make some null.
NodePtr preparedNumberWise(const Call& call, std::vector<NodePtr> arguments,
                           std::function<UnaryKernel(const Settings&)> prepare);

}  // namespace henge::expression
