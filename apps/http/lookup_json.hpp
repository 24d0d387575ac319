// Lookups in the JSON of Druid's API. Reading throws InvalidInput, naming the field.
#pragma once

#include "base/json_writer.hpp"
#include "storage/lookups.hpp"

namespace henge::http {

LookupEntry readLookup(LookupKey key, std::string_view json);
/// By tier, then name.
std::vector<LookupEntry> readLookupTiers(std::string_view json);

void writeLookupSpec(JsonWriter& out, const LookupEntry& lookup);

enum class LookupPart : std::uint8_t { Map, Keys, Values };

void writeLookupTable(JsonWriter& out, const LookupEntry& lookup, LookupPart part);

using LookupWriter = std::function<void(JsonWriter&, const LookupEntry&)>;

/// An object by tier, of objects by name; without the levels that the filter fixes.
void writeLookups(JsonWriter& out, const Lookups& selected, const LookupFilter& filter,
                  const LookupWriter& write);

std::set<std::string> tiersOf(const Lookups& lookups);

}  // namespace henge::http
