#include "apps/http/lookup_json.hpp"

#include "base/json_reader.hpp"
#include "ingest/format/text_lines.hpp"
#include "query/expression/lookup_table.hpp"
#include "query/native/extraction_parser.hpp"

namespace henge::http {
namespace {

LookupEntry readLookupSpec(LookupKey key, const JsonField& spec) {
  if (key.name.empty() || key.tier.empty()) {
    spec.reject("a lookup and its tier need names");
  }
  // They are written into JSON again, and a path may hold any bytes.
  if (!isUtf8(key.name) || !isUtf8(key.tier)) {
    fail(ErrorKind::InvalidInput, "The names of a lookup and its tier must be UTF-8");
  }
  auto version = spec["version"].text();
  const auto factory = spec["lookupExtractorFactory"].required();
  factory["type"].required().allowOnly({"map"});
  const auto table = native::readLookupMap(factory["map"]);
  return {std::move(key),
          std::move(version),
          {digestOf(table.bytes()), table},
          factory["isOneToOne"].flagOr(false)};
}

}  // namespace

LookupEntry readLookup(LookupKey key, std::string_view json) {
  return readLookupSpec(std::move(key), JsonDocument(json).root());
}

std::vector<LookupEntry> readLookupTiers(std::string_view json) {
  const JsonDocument document(json);
  std::vector<LookupEntry> lookups;
  for (const auto& tier : document.root().keys()) {
    const auto specs = document.root()[tier];
    for (const auto& name : specs.keys()) {
      lookups.push_back(readLookupSpec({name, tier}, specs[name]));
    }
  }
  return lookups;
}

void writeLookupSpec(JsonWriter& out, const LookupEntry& lookup) {
  out.beginObject().key("version").text(lookup.version);
  out.key("lookupExtractorFactory").beginObject().key("type").text("map");
  writeLookupTable(out.key("map"), lookup, LookupPart::Map);
  if (lookup.isOneToOne) {
    out.key("isOneToOne").flag(true);
  }
  out.endObject().endObject();
}

void writeLookupTable(JsonWriter& out, const LookupEntry& lookup, LookupPart part) {
  const LookupTable table(lookup.contents.table);
  part == LookupPart::Map ? out.beginObject() : out.beginArray();
  for (std::uint32_t entry = 0; entry < table.size(); ++entry) {
    if (part == LookupPart::Map) {
      out.key(table.keyAt(entry));
    }
    const auto text = part == LookupPart::Keys ? table.keyAt(entry) : table.valueAt(entry);
    text ? out.text(*text) : out.null();
  }
  part == LookupPart::Map ? out.endObject() : out.endArray();
}

void writeLookups(JsonWriter& out, const Lookups& selected, const LookupFilter& filter,
                  const LookupWriter& write) {
  if (filter.name) {
    write(out, selected.at({*filter.name, filter.tier.value()}));
    return;
  }
  out.beginObject();
  if (filter.tier) {
    for (const auto& [key, lookup] : filter.select(selected)) {
      write(out.key(key.name), lookup);
    }
  } else {
    for (const auto& tier : tiersOf(selected)) {
      writeLookups(out.key(tier), selected, {tier}, write);
    }
  }
  out.endObject();
}

std::set<std::string> tiersOf(const Lookups& lookups) {
  std::set<std::string> tiers;
  for (const auto& [key, lookup] : lookups) {
    tiers.insert(key.tier);
  }
  return tiers;
}

}  // namespace henge::http
