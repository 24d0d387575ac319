#include "ingest/format/flatten/flatten_spec.hpp"

namespace henge {
namespace {

JsonPath pathOfKeys(const std::vector<std::string>& keys) {
  JsonPath path;
  for (const auto& key : keys) {
    path.steps.push_back({PathStep::Kind::Member, key});
  }
  return path;
}

JsonPath readRootField(const JsonField& field) {
  return pathOfKeys({field["expr"].textOr(field["name"].text())});
}

JsonPath readTreeField(const JsonField& field) {
  const auto keys = field["nodes"].texts();
  if (keys.empty()) {
    field["nodes"].reject("must list at least one key");
  }
  return pathOfKeys(keys);
}

JsonPath readFieldPath(const JsonField& field) {
  static const Choices<JsonPath (*)(const JsonField&)> kTypes{
      {"root", readRootField},
      {"path", [](const JsonField& its) { return its["expr"].parsed(parseJsonPath); }},
      {"jq", [](const JsonField& its) { return its["expr"].parsed(parseJqPath); }},
      {"tree", readTreeField}};
  return field.isObject() ? field["type"].choose(kTypes)(field) : pathOfKeys({field.text()});
}

}  // namespace

FlattenSpecPtr readFlattenSpec(const JsonField& field) {
  FlattenSpec spec{.discoversFields = field["useFieldDiscovery"].flagOr(true)};
  for (const auto& item : field["fields"].items()) {
    const auto name = item.isObject() ? item["name"].text() : item.text();
    if (!spec.names.insert(name).second) {
      field["fields"].reject(fmt::format("has [{}] twice", excerpt(name)));
    }
    spec.fields.emplace_back(name, readFieldPath(item));
  }
  const bool changesNothing = spec.fields.empty() && spec.discoversFields;
  return changesNothing ? nullptr : std::make_shared<const FlattenSpec>(std::move(spec));
}

}  // namespace henge
