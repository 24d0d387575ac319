// Tests that look for something anywhere in a text.
#pragma once

#include "query/filter/predicate.hpp"

namespace henge {

/// Takes 1 if letter case counts, then the fragments, all of which must occur.
std::unique_ptr<const Predicate> makeFragmentSearch(const std::vector<Value>& arguments);

/// Takes the pattern.
std::unique_ptr<const Predicate> makeRegexSearch(const std::vector<Value>& arguments);
/// The same, for a pattern that must match the whole text.
std::unique_ptr<const Predicate> makeRegexMatch(const std::vector<Value>& arguments);

}  // namespace henge
