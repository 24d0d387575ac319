#include "ingest/sample/profile.hpp"

#include "ingest/spec/data_schema.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxProfiledBytes = 64 * kMiB;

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

bool holdsContainers(const JsonField& value) {
  const auto isContainer = [](const JsonField& item) { return item.isObject() || item.isArray(); };
  return value.isArray() && std::ranges::any_of(value.items(), isContainer);
}

}  // namespace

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
