// Logic and choices whose operands are all total. Evaluating those for every row, in vector loops, is several
// times faster than finding the rows that reach each.
#pragma once

#include "query/expression/node.hpp"

namespace henge::expression {

/// `decisive` is the truth of a test that settles the whole. Null unless all tests are total.
NodePtr eagerJunction(const std::vector<NodePtr>& tests, bool decisive);

/// `results` are of one type: one for each test, and perhaps one more for the rows that pass none. Null
/// unless all are total, and the results are numbers or literal texts.
NodePtr eagerCases(const std::vector<NodePtr>& tests, std::vector<NodePtr> results);

}  // namespace henge::expression
