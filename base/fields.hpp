// Lists a struct's fields once, so that its wire and stored forms derive from the list (see codec.hpp).
#pragma once

#include <compare>
#include <utility>

#include <boost/describe/class.hpp>

#include "base/error.hpp"

/// Fields are stored by position: add new ones at the end, and never remove or reorder one.
#define HENGE_FIELDS(Type, ...) BOOST_DESCRIBE_STRUCT(Type, (), (__VA_ARGS__))

namespace henge {

HENGE_FIELDS(Done)

/// A name or number that cannot be mixed up with one of another kind.
template <class Tag, class Representation>
struct Id {
  Representation value{};

  friend auto operator<=>(const Id&, const Id&) = default;
};

/// Lets std::visit take one lambda per alternative.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

}  // namespace henge
