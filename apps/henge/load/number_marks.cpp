#include "apps/henge/load/number_marks.hpp"

namespace henge::loading {
namespace {

bool showsDecimalPoint(const FieldProfile& field) {
  const bool isGrouped =
      field.groupedNumbers == field.texts && (field.hasFractionInText || field.hasSecondGroup);
  return isGrouped || (field.fractions > field.likeThousands && field.texts <= field.fractions);
}

bool showsDecimalComma(const FieldProfile& field) {
  return 2 * field.commaNumbers >= field.texts && field.commaNumbers > field.groupedNumbers;
}

}  // namespace

bool settleDecimalSeparator(FormatGuess& format, const Survey& survey, const LoadOptions& options,
                            Ambiguities& doubts) {
  if (format.delimiter.empty() || !format.decimalSeparator.empty()) {
    return false;
  }
  const auto& fields = survey.profile.fields;
  const auto point = std::ranges::find_if(fields, showsDecimalPoint);
  const auto comma = std::ranges::find_if(fields, showsDecimalComma);
  if (point != fields.end() && comma != fields.end() && format.delimiter == ";") {
    fail(ErrorKind::InvalidInput,
         "Column [{}] seems to have decimal commas, but [{}] decimal points. Add --decimal , or --decimal . "
         "and "
         "the other is kept as text",
         comma->name, point->name);
  }
  if (point != fields.end()) {
    format.decimalSeparator = ".";
    return false;
  }
  if (comma != fields.end()) {
    format.decimalSeparator = ",";
    doubts.push_back({"inputFormat.decimalSeparator",
                      fmt::format("The commas in [{}] are taken for decimal commas", comma->name)});
    return true;
  }
  if (format.delimiter != ";") {
    return false;
  }
  for (const auto& field : fields) {
    const bool isInDoubt = (field.fractions > 0 && field.texts <= field.fractions) ||
                           (field.groupedNumbers > 0 && field.groupedNumbers == field.texts);
    if (isInDoubt && !isExcluded(field.name, survey.profile, options)) {
      fail(ErrorKind::InvalidInput,
           "The cells are parted by semicolons, and no number shows how to read those in [{}]. Add --decimal "
           ", "
           "if 1.500 means 1500, or --decimal . if it means 1.5",
           field.name);
    }
  }
  // Or the reader would ask again, of any such cell among text.
  format.decimalSeparator = ".";
  return false;
}

ValueType typeWithThousands(const FieldProfile& field, const FormatGuess& format) {
  if (format.decimalSeparator != "." || field.groupedNumbers == 0 || field.groupedNumbers < field.texts ||
      field.hasLists || field.hasWideWhole) {
    return field.type();
  }
  return field.fractions > 0 || field.hasFractionInText ? ValueType::Double : ValueType::Long;
}

}  // namespace henge::loading
