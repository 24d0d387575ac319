// Whether a table's numbers are written as 1,234.5 or as 1.234,5. One number that can be read in only one way
// tells for all.
#pragma once

#include "apps/henge/load/survey.hpp"

namespace henge::loading {

/// Sets the format's decimal separator where the numbers show it, and says whether they must be read again.
/// Between semicolons, or beside 31.12.2024 or 1.500.000, 1.500 is as likely to be 1500, so there it throws
/// InvalidInput if no number tells.
bool settleDecimalSeparator(FormatGuess& format, const Survey& survey, const LoadOptions& options,
                            Ambiguities& doubts);

/// As FieldProfile::type(), but commas may part thousands if the format's decimal separator is the point.
ValueType typeWithThousands(const FieldProfile& field, const FormatGuess& format);

/// Of a numeric column when the user did not say: how it is read, if its marks could mean something else.
void noteNumberMarks(const FieldProfile& field, const FormatGuess& format, Ambiguities& doubts);

}  // namespace henge::loading
