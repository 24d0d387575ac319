#include "apps/henge/load/column_choice.hpp"

#include "apps/henge/load/number_marks.hpp"
#include "ingest/sample/schema_guess.hpp"
#include "segment/table.hpp"

namespace henge::loading {
namespace {

std::string_view numberTypeOf(const FieldProfile& field) {
  return field.fractions > 0 || field.hasFractionInText ? "double" : "long";
}

/// Why a column that looks like one of numbers is text.
void noteNumbersAsText(const FieldProfile& field, bool isTable, Ambiguities& doubts) {
  const auto note = [&](std::string_view cause, std::string_view remedy) {
    doubts.push_back({"", fmt::format("[{}] is text because of {}{}", field.name, cause, remedy)});
  };
  const auto example = fmt::format("values such as [{}]", field.firstText);
  if (field.texts == 0 && field.hasWideWhole) {
    note("whole numbers that a double would round", fmt::format(" (--type {}=double)", field.name));
  } else if (field.texts > 0 && field.spelledNumbers == field.texts) {
    const bool hasOnlyMarks = field.groupedNumbers == field.texts || field.commaNumbers == field.texts;
    note(example, hasOnlyMarks ? " (--decimal)" : " (a --spec with a transform makes numbers of them)");
  } else if (field.texts > 0 && field.quotedNumbers == field.texts) {
    note("the quotes around its numbers", fmt::format(" (--type {}={})", field.name, numberTypeOf(field)));
  } else if (field.texts > 0 && field.texts <= field.wholes + field.fractions + (2 * field.spelledNumbers)) {
    note(example,
         fmt::format(" (--type {}={}{})", field.name, numberTypeOf(field), isTable ? ", or --null" : ""));
  }
}

void noteLostDigits(const FieldProfile& field, ValueType type, const FormatGuess& format,
                    Ambiguities& doubts) {
  const bool isJson = format.type == "json";
  if (type == ValueType::Double && !field.firstRounded.empty()) {
    doubts.push_back({"", fmt::format("In [{}], [{}] is rounded to the 15 to 17 digits of a double ({})",
                                      field.name, field.firstRounded,
                                      isJson ? "quotes around it keep it as text"
                                             : fmt::format("--type {}=string", field.name))});
  } else if (type == ValueType::String && isJson && field.fractions > 0) {
    doubts.push_back(
        {"", fmt::format("In [{}], JSON's fractions become text by way of a double, so 1.10 is stored "
                         "as 1.1 and long ones are rounded (quotes around them keep the digits)",
                         field.name)});
  }
}

void noteEscapedNulls(const Profile& profile, const LoadOptions& options, Ambiguities& doubts) {
  std::vector<std::string_view> names;
  for (const auto& field : profile.fields) {
    if (field.hasEscapedNull && !isExcluded(field.name, profile, options)) {
      names.push_back(field.name);
    }
  }
  if (!names.empty()) {
    doubts.push_back({"", fmt::format(R"(In {}, \N may be a database's null (--null '\N'). Other escapes, )"
                                      R"(such as \t and \\, stay as they are written)",
                                      listOfNames(names))});
  }
}

ValueType checkedStatedType(const FieldProfile& field, ValueType type) {
  if (type == ValueType::Long && (field.fractions > field.wholesWithPoint || field.hasFractionInText)) {
    fail(ErrorKind::InvalidInput, "[{0}] has fractions, which --type {0}=long would cut off; make it double",
         field.name);
  }
  return type;
}

/// A query sees the widest type that any segment has for a column.
ValueType typeBesideStored(const FieldProfile& field, ValueType own, std::string_view stored,
                           Ambiguities& doubts) {
  if (stored == "VARCHAR") {
    if (own != ValueType::String) {
      doubts.push_back({"", fmt::format("[{}] holds numbers, but is text as in the datasource", field.name)});
    }
    return ValueType::String;
  }
  if (stored != "BIGINT" && stored != "DOUBLE" && stored != "FLOAT") {
    fail(ErrorKind::InvalidInput,
         "[{0}] is a {1} column of the datasource; add --exclude {0}, or give a --spec", field.name, stored);
  }
  const auto storedType = stored == "BIGINT" ? ValueType::Long : ValueType::Double;
  if (field.values.empty()) {
    return storedType;
  }
  if (own == ValueType::String) {
    fail(ErrorKind::InvalidInput,
         "[{0}] holds numbers in the datasource, but here {1}. Add --type {0}={2} to store null for what is "
         "no number, or --type {0}=string to make the whole column text",
         field.name,
         field.texts > 0 ? fmt::format("text such as [{}]", field.firstText) : "lists or very long numbers",
         storedType == ValueType::Long ? numberTypeOf(field) : "double");
  }
  if (own == ValueType::Double && storedType == ValueType::Long) {
    doubts.push_back(
        {"", fmt::format("[{}] has fractions, so the datasource's column becomes double", field.name)});
  }
  return own == ValueType::Long && !field.hasWideWhole ? storedType : own;
}

void noteNewColumns(const std::vector<ColumnChoice>& columns, const StoredColumns& stored,
                    Ambiguities& doubts) {
  std::vector<std::string_view> added;
  for (const auto& column : columns) {
    if (!stored.empty() && !stored.contains(column.name)) {
      added.push_back(column.name);
    }
  }
  if (!added.empty()) {
    doubts.push_back({"", "These columns are new to the datasource: " + listOfNames(added)});
  }
}

void noteOmitted(const Survey& survey, const LoadOptions& options, Ambiguities& doubts) {
  std::vector<std::string_view> nested;
  std::ranges::copy_if(survey.profile.unflattened, std::back_inserter(nested),
                       [&](const std::string& name) { return !isExcluded(name, survey.profile, options); });
  if (!nested.empty()) {
    doubts.push_back({"", fmt::format("Left out, as lists of objects or lists, or past {} nested values: {} "
                                      "(--events-at, or a --spec that flattens them)",
                                      Profile::kMaxPaths, listOfNames(nested))});
  }
}

void checkExclusions(const Survey& survey, const LoadOptions& options) {
  for (const auto& name : options.excluded) {
    const auto isNamed = [&](std::string_view other) { return isOrIsWithin(other, name); };
    if (std::ranges::none_of(survey.profile.fields, isNamed, &FieldProfile::name) &&
        std::ranges::none_of(survey.profile.unflattened, isNamed)) {
      std::ignore = survey.fieldFor("--exclude", name);
    }
  }
}

}  // namespace

std::map<std::string, ValueType> readStatedTypes(const LoadOptions& options) {
  using enum ValueType;
  static const std::map<std::string, ValueType> kTypes{
      {"string", String}, {"long", Long}, {"float", Float}, {"double", Double}};
  std::map<std::string, ValueType> stated;
  for (const auto& given : options.types) {
    const auto mark = given.rfind('=');
    const auto type =
        mark == std::string::npos ? kTypes.end() : kTypes.find(lowerCase(given.substr(mark + 1)));
    if (type == kTypes.end()) {
      fail(ErrorKind::InvalidInput, "--type takes COLUMN=string, long, float or double, not [{}]",
           excerpt(given));
    }
    stated[given.substr(0, mark)] = type->second;
  }
  return stated;
}

std::vector<ColumnChoice> chooseColumns(const Survey& survey, const FormatGuess& format,
                                        const StoredColumns& stored, const LoadOptions& options,
                                        Ambiguities& doubts) {
  const auto stated = readStatedTypes(options);
  for (const auto& [name, type] : stated) {
    std::ignore = survey.fieldFor("--type", name);
  }
  checkExclusions(survey, options);
  std::vector<ColumnChoice> columns;
  for (const auto& field : survey.profile.fields) {
    const auto& name = field.name;
    const bool isTime = survey.times && name == survey.timeColumn;
    if (isExcluded(name, survey.profile, options) ||
        (!stated.contains(name) && (isTime || !isColumn(field)))) {
      continue;
    }
    if (name.empty() || name == kTimeColumn) {
      fail(ErrorKind::InvalidInput, "No column can be stored under the name [{0}]; add --exclude '{0}'",
           name);
    }
    auto& column = columns.emplace_back(ColumnChoice{name, typeWithThousands(field, format), field.hasLists});
    if (stated.contains(name)) {
      column.type = checkedStatedType(field, stated.at(name));
    } else if (stored.contains(name)) {
      column.type = typeBesideStored(field, column.type, stored.at(name), doubts);
    } else if (column.type == ValueType::String && !field.hasLists) {
      noteNumbersAsText(field, !format.delimiter.empty(), doubts);
    }
    if (column.type != ValueType::String && options.decimalSeparator.empty()) {
      noteNumberMarks(field, format, doubts);
    }
    noteLostDigits(field, column.type, format, doubts);
  }
  noteEscapedNulls(survey.profile, options, doubts);
  noteNewColumns(columns, stored, doubts);
  noteOmitted(survey, options, doubts);
  return columns;
}

}  // namespace henge::loading
