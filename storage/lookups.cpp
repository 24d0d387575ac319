#include "storage/lookups.hpp"

#include "base/text.hpp"

namespace henge {
namespace {

void forEachNamedLookup(Plan& plan, const ExprVisitor& visit) {
  forEachExpr(plan, [&](Expr& root) {
    forEachNode(root, [&](Expr& node) {
      if (node.kind == Expr::Kind::Lookup && !node.name.empty()) {
        visit(node);
      }
    });
  });
}

std::size_t storedBytesOf(const LookupEntry& lookup) {
  return lookup.key.name.size() + lookup.key.tier.size() + lookup.version.size() +
         lookup.contents.table.size();
}

}  // namespace

const LookupEntry* findLookup(const Lookups& lookups, const std::string& name) {
  auto found = lookups.find({name, std::string(kDefaultLookupTier)});
  if (found == lookups.end()) {
    found = lookups.lower_bound({name, ""});
  }
  return found != lookups.end() && found->first.name == name ? &found->second : nullptr;
}

void checkLookupUpdates(const Lookups& lookups, const std::vector<LookupEntry>& updates) {
  auto outcome = lookups;
  for (const auto& update : updates) {
    if (const auto old = lookups.find(update.key);
        old != lookups.end() && update.version <= old->second.version) {
      fail(ErrorKind::Conflict,
           "Lookup [{}] of tier [{}] has version [{}], and [{}] does not sort after that as text",
           excerpt(update.key.name), excerpt(update.key.tier), excerpt(old->second.version),
           excerpt(update.version));
    }
    if (storedBytesOf(update) > kMaxLookupBytes) {
      fail(ErrorKind::ResourceLimit, "Lookup [{}] is larger than the limit of {} MiB",
           excerpt(update.key.name), kMaxLookupBytes / kMiB);
    }
    outcome.insert_or_assign(update.key, update);
  }
  std::size_t bytes = 0;
  for (const auto& [key, lookup] : outcome) {
    bytes += storedBytesOf(lookup);
  }
  if (bytes > kMaxBytesOfAllLookups || outcome.size() > kMaxLookups) {
    fail(ErrorKind::ResourceLimit, "There may be {} lookups, of {} MiB together", kMaxLookups,
         kMaxBytesOfAllLookups / kMiB);
  }
}

Lookups LookupFilter::select(const Lookups& lookups) const {
  Lookups selected;
  for (const auto& [key, lookup] : lookups) {
    if ((!tier || key.tier == *tier) && (!name || key.name == *name)) {
      selected.emplace_hint(selected.end(), key, lookup);
    }
  }
  return selected;
}

void LookupFilter::requireFound(const Lookups& selected) const {
  if (selected.empty() && name) {
    fail(ErrorKind::NotFound, "There is no lookup [{}]{}", excerpt(*name),
         tier ? fmt::format(" in tier [{}]", excerpt(*tier)) : "");
  }
  if (selected.empty() && tier) {
    fail(ErrorKind::NotFound, "There is no lookup tier [{}]", excerpt(*tier));
  }
}

std::set<Digest> digestsOf(const Lookups& lookups) {
  std::set<Digest> digests;
  for (const auto& [key, lookup] : lookups) {
    digests.insert(lookup.contents.digest);
  }
  return digests;
}

Lookups withoutTables(Lookups lookups, const std::set<Digest>& known) {
  for (auto& [key, lookup] : lookups) {
    if (known.contains(lookup.contents.digest)) {
      lookup.contents.table = {};
    }
  }
  return lookups;
}

void restoreTables(Lookups& lookups, const Lookups& known) {
  std::map<Digest, Blob> tables;
  for (const auto& [key, lookup] : known) {
    tables.emplace(lookup.contents.digest, lookup.contents.table);
  }
  for (auto& [key, lookup] : lookups) {
    if (const auto table = tables.find(lookup.contents.digest); table != tables.end()) {
      lookup.contents.table = table->second;
    }
  }
}

NamedLookups lookupsNamedBy(Plan plan, const Lookups& lookups) {
  NamedLookups named;
  forEachNamedLookup(plan, [&](const Expr& node) {
    const auto* lookup = findLookup(lookups, node.name);
    if (lookup == nullptr) {
      fail(ErrorKind::InvalidInput, "There is no lookup [{}]", excerpt(node.name));
    }
    named.emplace(node.name, lookup->contents);
  });
  return named;
}

void fillLookups(Plan& plan, const NamedLookups& lookups) {
  if (!lookups.empty()) {
    forEachNamedLookup(plan, [&](Expr& node) { node.data = lookups.at(node.name).table; });
  }
}

Digest digestOf(const NamedLookups& lookups) {
  ByteWriter out;
  for (const auto& [name, contents] : lookups) {
    out.sized(name);
    out.sized(contents.digest.value);
  }
  return digestOf(out.bytes());
}

}  // namespace henge
