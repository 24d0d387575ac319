// What the spelling of a value says of its type, and how numbers are respelled to be read.
#pragma once

#include <functional>

#include "base/value.hpp"
#include "ingest/format/event_sink.hpp"
#include "segment/dictionary.hpp"

namespace henge {

/// For what is not plainly a number: " 12 ", "1,234" and booleans.
std::string tidyNumber(const Scalar& value);

/// With the same ids, so a text may be there twice.
DictionaryPtr respelled(const Dictionary& texts, const std::function<std::string(std::string_view)>& respell);

/// The type that JSON spells. Whatever is in a list is text.
ValueType typeAsSpelled(std::span<const Scalar> values);

/// 1 or 0. Null unless the values are one boolean.
std::optional<Scalar> booleanAsLong(std::span<const Scalar> values);

}  // namespace henge
