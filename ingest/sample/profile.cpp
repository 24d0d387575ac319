#include "ingest/sample/profile.hpp"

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
  const auto leading = std::min(digits.find_first_not_of(kDigits), digits.size());
  if ((leading == 0 && !digits.starts_with('.')) || (leading > 1 && digits[0] == '0')) {
    return ValueType::String;
  }
  if (leading == digits.size()) {
    return parseLong(text) ? ValueType::Long : ValueType::String;
  }
  return parseDouble(text) ? ValueType::Double : ValueType::String;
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

}  // namespace

void FieldProfile::add(const RecordedField::Item& item) {
  const auto text = trim(item.text);
  if (item.kind == Scalar::Kind::Null || (item.kind == Scalar::Kind::Cell && text.empty())) {
    return;
  }
  if (const auto hash = checksum(text); values.size() < kMaxKeptValues || hash <= values.rbegin()->first) {
    auto& [kept, count] = values[hash];
    if (count++ == 0) {
      kept = excerpt(text, kMaxKeptBytes);
    }
  }
  if (values.size() > kMaxKeptValues) {
    values.erase(std::prev(values.end()));
  }
  const bool mayBeNumber = item.kind == Scalar::Kind::Number || item.kind == Scalar::Kind::Cell;
  auto found = mayBeNumber ? typeOfNumberText(text) : ValueType::String;
  if (item.kind == Scalar::Kind::CommaCell && !mayBeIpAddress(text)) {
    found = typeOfNumberText(withDecimalPoint(text).value_or(""));
  }
  if (found == ValueType::Long) {
    ++wholes;
  } else if (found == ValueType::Double) {
    ++fractions;
    likeThousands += text.find('.') + 4 == text.size() ? 1 : 0;
  } else {
    if (texts++ == 0) {
      firstText = excerpt(text, kMaxKeptBytes);
    }
    spelledNumbers += item.kind == Scalar::Kind::Cell && isSpelledNumber(text) ? 1 : 0;
  }
}

ValueType FieldProfile::type() const {
  if (texts > 0 || hasLists || wholes + fractions == 0) {
    return ValueType::String;
  }
  return fractions > 0 ? ValueType::Double : ValueType::Long;
}

bool Profile::add(const RecordedEvent& event) {
  if (event.rejection && firstRejection.empty()) {
    firstRejection = event.describe(*event.rejection);
  }
  std::optional<Result<JsonDocument>> document;
  for (const auto& given : event.fields) {
    auto& field = fieldNamed(given.name);
    field.hasLists = field.hasLists || given.isList || given.values.size() > 1;
    field.isNested = field.isNested || given.isNested;
    std::ranges::for_each(given.values, [&](const auto& item) { field.add(item); });
    if (given.isNested && !document) {
      document.emplace(attempt([&] { return JsonDocument(event.input); }));
    }
    if (given.isNested && document->ok()) {
      addPaths(document->value().root()[given.name], given.name, "$" + pathStep(given.name));
    }
  }
  bytes_ += event.bytes();
  return ++events < kMaxEvents && bytes_ < kMaxProfiledBytes;
}

FieldProfile& Profile::fieldNamed(const std::string& name) {
  const auto [place, isNew] = places_.try_emplace(name, fields.size());
  if (isNew && fields.size() == DataSchema::kMaxColumns) {
    fail(ErrorKind::InvalidInput, "The events have more than {} different fields", DataSchema::kMaxColumns);
  }
  if (auto hidden = paths.extract(name)) {
    paths.emplace(hidden.mapped(), hidden.mapped());
  }
  return isNew ? fields.emplace_back(FieldProfile{name}) : fields[place->second];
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
    const auto isContainer = [](const JsonField& item) { return item.isObject() || item.isArray(); };
    const bool isPlain = !value.isArray() || std::ranges::none_of(value.items(), isContainer);
    if (isPlain && paths.size() < kMaxPaths) {
      paths.emplace(key, path);
    } else if (unflattened.size() < kMaxPaths) {
      unflattened.insert(name);
    }
  }
}

}  // namespace henge
