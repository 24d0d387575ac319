// Tests that look for something anywhere in a text.
#pragma once

#include "query/filter/predicate.hpp"

namespace henge {

/// Takes 1 if letter case counts, then the fragments, all of which must occur.
std::unique_ptr<const Predicate> makeFragmentSearch(const std::vector<Value>& arguments);

/// Takes the pattern.
std::unique_ptr<const Predicate> makeRegexSearch(const std::vector<Value>& arguments);

}  // namespace henge
