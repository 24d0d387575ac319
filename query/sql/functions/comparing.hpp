// What is converted before values of different types are compared.
#pragma once

#include "query/sql/functions/building.hpp"

namespace henge::sql::functions {

/// Afterwards the engine compares `subject` with each of `others` as SQL does. Scalar constants become bare
/// literals, and are converted rather than what they are compared with, whose indexes then still serve. Text
/// beside a number is cast, which a filter does once for each entry of its dictionary.
void alignForComparing(Typed& subject, std::span<Typed> others, const Settings& settings);

}  // namespace henge::sql::functions
