#include "apps/henge/load/number_marks.hpp"

#include "ingest/format/cell_writer.hpp"
#include "ingest/parse/time_guess.hpp"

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

bool hasPointsBetweenThousands(const FieldProfile& field) {
  return std::ranges::count(field.firstText, '.') == 2 && withDecimalPoint(field.firstText);
}

/// Those who write a date as 31.12.2024 mostly part thousands by points too.
bool hintsAtThousandsPoints(const FieldProfile& field) {
  const std::string_view text = field.firstText;
  return hasPointsBetweenThousands(field) || (text.find('.') <= 2 && !guessTimeFormats({&text, 1}).empty());
}

void refuseLikelyThousands(const Profile& profile, const LoadOptions& options) {
  const auto hint = std::ranges::find_if(profile.fields, hintsAtThousandsPoints);
  if (hint == profile.fields.end()) {
    return;
  }
  for (const auto& field : profile.fields) {
    if (field.likeThousands > 0 && (field.texts <= field.fractions || hasPointsBetweenThousands(field)) &&
        !isExcluded(field.name, profile, options)) {
      fail(ErrorKind::InvalidInput,
           "Beside values such as [{}], the point in [{}] of column [{}] may part thousands. Add --decimal , "
           "if it does, or --decimal . if it is a decimal point",
           hint->firstText, field.firstLikeThousands, field.name);
    }
  }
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
         "and the other is kept as text",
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
    refuseLikelyThousands(survey.profile, options);
    return false;
  }
  for (const auto& field : fields) {
    const bool isInDoubt = (field.fractions > 0 && field.texts <= field.fractions) ||
                           (field.groupedNumbers > 0 && field.groupedNumbers == field.texts);
    if (isInDoubt && !isExcluded(field.name, survey.profile, options)) {
      fail(ErrorKind::InvalidInput,
           "The cells are parted by semicolons, and no number shows how to read those in [{}]. Add --decimal "
           ", if 1.500 means 1500, or --decimal . if it means 1.5",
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

void noteNumberMarks(const FieldProfile& field, const FormatGuess& format, Ambiguities& doubts) {
  if (!field.firstGrouped.empty()) {
    const bool hasCommas = format.decimalSeparator == ",";
    auto number = field.firstGrouped;
    std::erase(number, hasCommas ? '.' : ',');
    std::ranges::replace(number, ',', '.');
    doubts.push_back({"", fmt::format("In [{0}], [{1}] is read as {2} (--decimal {3} or --type {0}=string)",
                                      field.name, field.firstGrouped, number, hasCommas ? '.' : ',')});
  } else if (!format.delimiter.empty() && format.decimalSeparator.empty() && field.likeThousands > 0 &&
             field.likeThousands == field.fractions) {
    doubts.push_back(
        {"inputFormat.decimalSeparator",
         fmt::format("In [{}], the point of [{}] is read as a decimal point, but may part thousands",
                     field.name, field.firstLikeThousands)});
  }
}

}  // namespace henge::loading
