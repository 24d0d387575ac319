#include "ingest/sample/profile.hpp"

#include <cmath>

#include "ingest/format/cell_writer.hpp"
#include "ingest/spec/data_schema.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxProfiledBytes = 64 * kMiB;
constexpr std::size_t kMaxKeptValues = 256;
constexpr std::size_t kMaxKeptBytes = 100;
constexpr std::string_view kDigits = "0123456789";

/// Codes such as 007 or +4930123, and ids past 64 bits, would change if they were read as numbers.
ValueType typeOfNumberText(std::string_view text) {
  const auto digits = text.substr(text.starts_with('-') ? 1 : 0);
  const auto isDigit = [](char letter) { return letter >= '0' && letter <= '9'; };
  const auto leading = static_cast<std::size_t>(std::ranges::find_if_not(digits, isDigit) - digits.begin());
  if ((leading == 0 && !digits.starts_with('.')) || (leading > 1 && digits[0] == '0')) {
    return ValueType::String;
  }
  if (leading == digits.size()) {
    return parseLong(text) ? ValueType::Long : ValueType::String;
  }
  return std::isfinite(parseDouble(text).value_or(NAN)) ? ValueType::Double : ValueType::String;
}

bool isSpelledNumber(std::string_view text) {
  return text.find_first_of(kDigits) != std::string_view::npos &&
         text.find_first_of(",'$%€£") != std::string_view::npos &&
         text.find_first_not_of("0123456789.,'-() $%€£") == std::string_view::npos;
}

std::string pathStep(const std::string& key) {
  const auto isPlain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (!key.empty() && std::ranges::all_of(key, isPlain)) {
    return "." + key;
  }
  std::string step = "['";
  for (const char letter : key) {
    step.append(letter == '\'' || letter == '\\' ? "\\" : "").push_back(letter);
  }
  return step + "']";
}

void keepIfHashIsLow(std::string_view text, FieldProfile& field) {
  auto& values = field.values;
  if (const auto hash = checksum(text); values.size() < kMaxKeptValues || hash <= values.rbegin()->first) {
    auto& [kept, count] = values[hash];
    if (count++ == 0) {
      kept = excerpt(text, kMaxKeptBytes);
    }
  }
  if (values.size() > kMaxKeptValues) {
    values.erase(std::prev(values.end()));
  }
}

bool holdsContainers(const JsonField& value) {
  const auto isContainer = [](const JsonField& item) { return item.isObject() || item.isArray(); };
  return value.isArray() && std::ranges::any_of(value.items(), isContainer);
}

bool isWideWhole(std::string_view text) {
  constexpr std::int64_t kLargestExact = std::int64_t{1} << 53;
  const auto whole = text.size() > 15 ? parseLong(text).value_or(0) : 0;
  return whole > kLargestExact || whole < -kLargestExact;
}

}  // namespace

void FieldProfile::add(const Scalar& item, bool isPastSample) {
  if (isPastSample && texts > wholes + fractions + spelledNumbers + kMaxKeptValues) {
    return;
  }
  const auto text = trim(item.text);
  if (item.kind == Scalar::Kind::Null || (item.kind == Scalar::Kind::Cell && text.empty())) {
    return;
  }
  if (!isPastSample || wholes + fractions + texts < kMaxKeptValues) {
    keepIfHashIsLow(text, *this);
  }
  const bool mayBeNumber = item.kind == Scalar::Kind::Number || item.kind == Scalar::Kind::Cell;
  auto found = mayBeNumber ? typeOfNumberText(text) : ValueType::String;
  if (item.kind == Scalar::Kind::CommaCell && !mayBeIpAddress(text)) {
    found = typeOfNumberText(withDecimalPoint(text).value_or(""));
  }
  if (found == ValueType::Long) {
    ++wholes;
    hasWideWhole = hasWideWhole || isWideWhole(text);
  } else if (found == ValueType::Double) {
    ++fractions;
    wholesWithPoint += text[text.find_last_not_of('0')] == '.' ? 1 : 0;
    likeThousands += mayHaveThousandsPoint(text) ? 1 : 0;
  } else {
    if (texts++ == 0) {
      firstText = excerpt(text, kMaxKeptBytes);
    }
    spelledNumbers += item.kind == Scalar::Kind::Cell && isSpelledNumber(text) ? 1 : 0;
  }
}

ValueType FieldProfile::type() const {
  if (texts > 0 || hasLists || wholes + fractions == 0 || (hasWideWhole && fractions > 0)) {
    return ValueType::String;
  }
  return fractions > 0 ? ValueType::Double : ValueType::Long;
}

bool Profile::add(const RecordedEvent& event) {
  if (event.rejection && firstRejection.empty()) {
    firstRejection = event.describe(*event.rejection);
  }
  for (const auto& given : event.fields) {
    auto& field = fields[placeOf(given.name)];
    field.hasLists = field.hasLists || given.isList || given.values.size() > 1;
    field.isNested = field.isNested || given.isNested;
    std::ranges::for_each(given.values, [&](const auto& item) { field.add({item.kind, item.text}, false); });
  }
  if (std::ranges::any_of(event.fields, &RecordedField::isNested)) {
    addNested(event.input);
  }
  bytes_ += event.bytes();
  return ++events < kMaxEvents && bytes_ < kMaxProfiledBytes;
}

std::size_t Profile::placeOf(std::string_view name) {
  if (const auto known = places_.find(name); known != places_.end()) {
    return known->second;
  }
  if (fields.size() == DataSchema::kMaxColumns) {
    fail(ErrorKind::InvalidInput, "The events have more than {} different fields", DataSchema::kMaxColumns);
  }
  if (auto hidden = paths.extract(std::string(name))) {
    paths.emplace(hidden.mapped(), hidden.mapped());
  }
  fields.push_back({std::string(name)});
  return places_[fields.back().name] = fields.size() - 1;
}

void Profile::addNested(std::string_view input) {
  auto document = attempt([&] { return JsonDocument(input); });
  for (const auto& field : fields) {
    if (!field.isNested) {
      continue;
    }
    if (!document.ok()) {
      unflattened.insert(field.name);
    } else if (const auto value = document.value().root()[field.name];
               value.isObject() || holdsContainers(value)) {
      addPaths(value, field.name, "$" + pathStep(field.name));
    }
  }
}

void Profile::addPaths(const JsonField& value, const std::string& name, const std::string& path) {
  if (value.isObject()) {
    for (const auto& key : value.keys()) {
      addPaths(value[key], fmt::format("{}.{}", name, key), path + pathStep(key));
    }
    return;
  }
  const auto namesake = paths.find(name);
  const bool isTaken = places_.contains(name) || (namesake != paths.end() && namesake->second != path);
  if (const auto& key = isTaken ? path : name; value.present() && !paths.contains(key)) {
    if (!holdsContainers(value) && paths.size() < kMaxPaths) {
      paths.emplace(key, path);
    } else if (unflattened.size() < kMaxPaths) {
      unflattened.insert(name);
    }
  }
}

}  // namespace henge
