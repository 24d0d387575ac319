// Decides what gives a load's rows their time.
#pragma once

#include "apps/henge/load/survey.hpp"

namespace henge::loading {

/// Null if the rows have none. Throws InvalidInput, naming the flag, where a choice would lose many rows or
/// might misread them.
std::optional<TimeChoice> chooseTime(const Survey& survey, const FormatGuess& format,
                                     const LoadOptions& options, Ambiguities& doubts);

/// Such as "[day] as dd.MM.yyyy in UTC, from ... to ...".
std::string describeTime(const std::optional<TimeChoice>& time, const LoadOptions& options);

}  // namespace henge::loading
