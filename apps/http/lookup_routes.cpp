// Druid's API for lookups. A change is answered once every broker in contact has it.
#include "apps/http/gateway.hpp"
#include "apps/http/lookup_json.hpp"

namespace henge::http {
namespace {

/// Longer than a frozen broker takes to count as lost.
constexpr Millis kLookupPatience = 1min;

LookupFilter filterOf(const Call& call) {
  const auto unlessEmpty = [](const std::string& id) {
    return id.empty() ? std::nullopt : std::optional(id);
  };
  return {unlessEmpty(call.id), unlessEmpty(call.innerId)};
}

void withStoredLookups(const Call& call, const ListLookups& wanted,
                       std::function<void(const Lookups&)> next) {
  call.gateway.request(
      call.gateway.metadata(), wanted,
      call.unlessFailed([wanted, next = std::move(next)](const Call&, const Lookups& lookups) {
        wanted.filter.requireFound(lookups);
        next(lookups);
      }));
}

void changeLookups(const Call& call, Change change, std::string answer = {}) {
  const auto accept = [answer = std::move(answer)](const Call& adopted, Done) {
    adopted.respond({answer, 202});
  };
  const auto awaitBrokers = [accept](const Call& committed, const Record& record) {
    committed.gateway.insist(committed.gateway.directory().find(&NodeInfo::coordinator),
                             AwaitQueryable{record.position}, committed.unlessFailed(accept),
                             kLookupPatience);
  };
  call.gateway.request(call.gateway.metadata(), call.gateway.services().commitOf(std::move(change)),
                       call.unlessFailed(awaitBrokers));
}

void postLookups(const Call& call, std::string&& body) {
  const auto json = Blob(std::move(body));
  const auto filter = filterOf(call);
  call.offload(
      [json, filter] {
        return filter.name ? std::vector{readLookup({*filter.name, *filter.tier}, json.bytes())}
                           : readLookupTiers(json.bytes());
      },
      [json, filter](const Call& parsed, std::vector<LookupEntry> lookups) {
        changeLookups(parsed, PutLookups{std::move(lookups)}, std::string(filter.name ? "" : json.bytes()));
      });
}

void deleteLookups(const Call& call, std::string&& /*body*/) {
  changeLookups(call, DropLookups{filterOf(call)});
}

std::set<std::string> tiersToList(const Call& call, const Lookups& lookups) {
  auto tiers = tiersOf(lookups);
  if (call.flag("discover", false)) {
    tiers.emplace(kDefaultLookupTier);
  }
  return tiers;
}

void sendNames(const Call& call, const std::set<std::string>& names) {
  call.respond({JsonWriter().texts(names).take()});
}

void getLookupTiers(const Call& call, std::string&& /*body*/) {
  withStoredLookups(call, {},
                    [call](const Lookups& lookups) { sendNames(call, tiersToList(call, lookups)); });
}

void getLookupSpecs(const Call& call, std::string&& /*body*/) {
  withStoredLookups(call, {filterOf(call), true}, [call](const Lookups& lookups) {
    sendWrittenLater(call, [lookups, filter = filterOf(call)](JsonWriter& out) {
      writeLookups(out, lookups, filter, writeLookupSpec);
    });
  });
}

void getLookupTier(const Call& call, std::string&& body) {
  if (call.flag("detailed", false)) {
    getLookupSpecs(call, std::move(body));
    return;
  }
  withStoredLookups(call, {filterOf(call)}, [call](const Lookups& lookups) {
    std::set<std::string> names;
    for (const auto& [key, lookup] : lookups) {
      names.insert(key.name);
    }
    sendNames(call, names);
  });
}

/// A broker that does not answer has none.
using LookupsByNode = std::map<std::string, Lookups>;

void withLoadedLookups(const Call& call, const ListLookups& wanted, std::function<void(LookupsByNode)> next) {
  call.gateway.askEach(&NodeInfo::broker, wanted,
                       [call, next = std::move(next)](std::map<NodeId, Result<Lookups>> answers) {
                         LookupsByNode loaded;
                         for (auto& [node, answer] : answers) {
                           loaded[node.value] = answer.ok() ? std::move(answer.value()) : Lookups();
                         }
                         next(std::move(loaded));
                       });
}

void writeLoadStatus(JsonWriter& out, const LookupEntry& lookup, const LookupsByNode& loaded, bool detailed) {
  std::vector<std::string> pending;
  for (const auto& [node, lookups] : loaded) {
    const auto held = lookups.find(lookup.key);
    if (held == lookups.end() || held->second.version < lookup.version) {
      pending.push_back(node);
    }
  }
  out.beginObject().key("loaded").flag(pending.empty());
  if (detailed) {
    out.key("pendingNodes").texts(pending);
  }
  out.endObject();
}

void getLookupStatus(const Call& call, std::string&& /*body*/) {
  const ListLookups wanted{filterOf(call)};
  withStoredLookups(call, wanted, [call, wanted](const Lookups& stored) {
    withLoadedLookups(call, wanted, [call, wanted, stored](const LookupsByNode& loaded) {
      JsonWriter json;
      writeLookups(json, stored, wanted.filter, [&](JsonWriter& out, const LookupEntry& lookup) {
        writeLoadStatus(out, lookup, loaded, call.flag("detailed", false));
      });
      call.respond({json.take()});
    });
  });
}

/// A broker takes a change in one step, so it is never part of the way there.
void writeNodeState(JsonWriter& out, const Lookups& lookups, const std::string& tier, bool detailed) {
  const LookupWriter writeVersion = [](JsonWriter& to, const LookupEntry& lookup) {
    to.text(lookup.version);
  };
  writeLookups(out.beginObject().key("current"), lookups, {tier}, detailed ? writeLookupSpec : writeVersion);
  out.key("toLoad").beginObject().endObject().key("toDrop").beginArray().endArray().endObject();
}

void writeTierState(JsonWriter& out, const LookupsByNode& loaded, const std::string& tier, bool detailed) {
  out.beginObject();
  for (const auto& [node, lookups] : loaded) {
    writeNodeState(out.key(node), lookups, tier, detailed);
  }
  out.endObject();
}

void getAllNodeStates(const Call& call, std::string&& /*body*/) {
  const bool detailed = call.flag("detailed", true);
  withStoredLookups(call, {}, [call, detailed](const Lookups& stored) {
    withLoadedLookups(
        call, {{}, detailed}, [call, detailed, tiers = tiersToList(call, stored)](LookupsByNode loaded) {
          sendWrittenLater(call, [detailed, tiers, loaded = std::move(loaded)](JsonWriter& out) {
            out.beginObject();
            for (const auto& tier : tiers) {
              writeTierState(out.key(tier), loaded, tier, detailed);
            }
            out.endObject();
          });
        });
  });
}

void getNodeStates(const Call& call, std::string&& /*body*/) {
  withLoadedLookups(call, {{call.id}, true}, [call](LookupsByNode loaded) {
    sendWrittenLater(call,
                     [tier = call.id, node = call.innerId, loaded = std::move(loaded)](JsonWriter& out) {
                       if (node.empty()) {
                         writeTierState(out, loaded, tier, true);
                       } else if (loaded.contains(node)) {
                         writeNodeState(out, loaded.at(node), tier, true);
                       } else {
                         fail(ErrorKind::NotFound, "There is no node [{}] with a broker", excerpt(node));
                       }
                     });
  });
}

template <LookupPart kPart>
void introspectLookup(const Call& call, std::string&& /*body*/) {
  const LookupFilter filter{.name = call.id};
  call.gateway.request(call.gateway.broker(), ListLookups{filter, true},
                       call.unlessFailed([filter](const Call& found, const Lookups& lookups) {
                         filter.requireFound(lookups);
                         sendWrittenLater(found, [lookup = *findLookup(lookups, found.id)](JsonWriter& out) {
                           writeLookupTable(out, lookup, kPart);
                         });
                       }));
}

}  // namespace

std::vector<Route> lookupRoutes() {
  return {
      {"GET", "/druid/coordinator/v1/lookups/config", getLookupTiers},
      {"POST", "/druid/coordinator/v1/lookups/config", postLookups},
      {"GET", "/druid/coordinator/v1/lookups/config/all", getLookupSpecs},
      {"GET", "/druid/coordinator/v1/lookups/config/*", getLookupTier},
      {"DELETE", "/druid/coordinator/v1/lookups/config/*", deleteLookups},
      {"GET", "/druid/coordinator/v1/lookups/config/*/*", getLookupSpecs},
      {"POST", "/druid/coordinator/v1/lookups/config/*/*", postLookups},
      {"DELETE", "/druid/coordinator/v1/lookups/config/*/*", deleteLookups},
      {"GET", "/druid/coordinator/v1/lookups/status", getLookupStatus, Need::Monitor},
      {"GET", "/druid/coordinator/v1/lookups/status/*", getLookupStatus, Need::Monitor},
      {"GET", "/druid/coordinator/v1/lookups/status/*/*", getLookupStatus, Need::Monitor},
      {"GET", "/druid/coordinator/v1/lookups/nodeStatus", getAllNodeStates, Need::Monitor},
      {"GET", "/druid/coordinator/v1/lookups/nodeStatus/*", getNodeStates, Need::Monitor},
      {"GET", "/druid/coordinator/v1/lookups/nodeStatus/*/*", getNodeStates, Need::Monitor},
      {"GET", "/druid/v1/lookups/introspect/*", introspectLookup<LookupPart::Map>, Need::QueryToken},
      {"GET", "/druid/v1/lookups/introspect/*/keys", introspectLookup<LookupPart::Keys>, Need::QueryToken},
      {"GET", "/druid/v1/lookups/introspect/*/values", introspectLookup<LookupPart::Values>,
       Need::QueryToken}};
}

}  // namespace henge::http
