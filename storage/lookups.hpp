// Lookups as the catalog stores them, and how a name in a plan finds its table.
#pragma once

#include <map>

#include "base/digest.hpp"
#include "query/plan/plan.hpp"

namespace henge {

/// A table travels with each query that uses it, and all of them to each new broker in one message.
inline constexpr std::size_t kMaxLookupBytes = 16 * kMiB;
inline constexpr std::size_t kMaxBytesOfAllLookups = 64 * kMiB;
inline constexpr std::size_t kMaxLookups = 10'000;

inline constexpr std::string_view kDefaultLookupTier = "__default";

struct LookupKey {
  std::string name;
  std::string tier;

  friend auto operator<=>(const LookupKey&, const LookupKey&) = default;
};
HENGE_FIELDS(LookupKey, name, tier)

struct LookupContents {
  /// Of the table. A version cannot stand for it, since a deleted lookup's may be used again.
  Digest digest{};
  /// What LookupTable reads.
  Blob table{};
};
HENGE_FIELDS(LookupContents, digest, table)

struct LookupEntry {
  LookupKey key;
  std::string version;
  LookupContents contents{};
  /// Only kept to be shown again.
  bool isOneToOne = false;
};
HENGE_FIELDS(LookupEntry, key, version, contents, isOneToOne)

using Lookups = std::map<LookupKey, LookupEntry>;

/// The default tier's, or else that of the first tier that has the name. Null if none has.
const LookupEntry* findLookup(const Lookups& lookups, const std::string& name);

/// Throws Conflict unless each update has a higher version than what it replaces, and ResourceLimit if the
/// outcome would be too large.
void checkLookupUpdates(const Lookups& lookups, const std::vector<LookupEntry>& updates);

/// Null stands for any.
struct LookupFilter {
  std::optional<std::string> tier{};
  std::optional<std::string> name{};

  [[nodiscard]] Lookups select(const Lookups& lookups) const;
  /// Throws NotFound if this names something, and it is not among `selected`.
  void requireFound(const Lookups& selected) const;
};
HENGE_FIELDS(LookupFilter, tier, name)

std::set<Digest> digestsOf(const Lookups& lookups);

// Tables that the receiver has are left out of a message, and put back on arrival.
Lookups withoutTables(Lookups lookups, const std::set<Digest>& known);
void restoreTables(Lookups& lookups, const Lookups& known);

/// Travels beside a plan, so that each table is sent once however often the plan names it.
using NamedLookups = std::map<std::string, LookupContents>;

/// Throws InvalidInput for a name that no lookup has.
NamedLookups lookupsNamedBy(Plan plan, const Lookups& lookups);

void fillLookups(Plan& plan, const NamedLookups& lookups);

/// Of the names and their contents.
Digest digestOf(const NamedLookups& lookups);

}  // namespace henge
