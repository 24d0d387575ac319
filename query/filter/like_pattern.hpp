// SQL's LIKE: % stands for any run of characters, and _ for one.
#pragma once

#include "query/filter/predicate.hpp"

namespace henge {

/// Takes the pattern and the escape character.
std::unique_ptr<const Predicate> makeLikePattern(const std::vector<Value>& arguments);

}  // namespace henge
