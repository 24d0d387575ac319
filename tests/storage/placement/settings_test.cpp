#include "storage/audit.hpp"
#include "storage/placement/coordinator_config.hpp"
#include "storage/placement/historical_identity.hpp"
#include "storage/placement/replications.hpp"
#include "tests/storage/retention/ledger.hpp"
#include "tests/support/memory_file_system.hpp"

namespace henge::test {
namespace {

TEST_CASE_METHOD(Ledger, "the first rule that matches says how many copies a segment has, and where") {
  commit(PutRules{"wiki", R"([{"type": "loadByPeriod", "period": "PT5H", "tieredReplicants": {"hot": 3}},
      {"type": "broadcastByInterval", "interval": "1970-01-01T00/1970-01-01T01"},
      {"type": "dropByInterval", "interval": "1970-01-01T01/1970-01-01T02"}])"});
  Replications replications(catalog.settings, Timestamp(10h));
  const auto of = [&](const std::string& datasource, int hour) {
    const auto number = replications.numberFor(datasource, hours(hour, hour + 1));
    return replications.all().at(number);
  };
  using Tiers = std::map<std::string, std::uint64_t>;
  CHECK(of("wiki", 5).byTier == Tiers{{"hot", 3}});
  CHECK(of("wiki", 4).byTier == Tiers{{"_default_tier", 2}});
  CHECK(of("other", 5).byTier == Tiers{{"_default_tier", 2}});
  CHECK(of("wiki", 0).isBroadcast);
  CHECK(of("wiki", 1).byTier.empty());
}

TEST_CASE_METHOD(Ledger, "a change of the coordinator's configuration keeps the keys that it leaves out") {
  commit(PutCoordinatorConfig{R"({"maxSegmentsToMove": 7, "decommissioningNodes": "a:1, b:2,"})", "ann"});
  CHECK(coordinatorConfigIn(catalog.settings).limitsFor(10'000).movesPerTier == 200);
  commit(PutCoordinatorConfig{R"({"smartSegmentLoading": false, "maxSegmentsInNodeLoadingQueue": 0})"});
  const auto config = coordinatorConfigIn(catalog.settings);
  CHECK(config.drainingNodes == Names{"a:1", "b:2"});
  CHECK(config.limitsFor(10'000).movesPerTier == 7);
  CHECK(config.limitsFor(10'000).replicasPerTier == 500);
  CHECK(config.limitsFor(10'000).loadsPerNode == UINT64_MAX);
  CHECK(auditEntriesUnder(kCoordinatorHistorySettings, catalog.settings).at(0).author == "ann");

  const auto whole = completeCoordinatorConfig(catalog.settings);
  CHECK(completeCoordinatorConfig({}, whole) == whole);
}

TEST_CASE("a bad configuration of the coordinator is refused by its field") {
  for (const auto& [key, value] : {std::pair{"maxSegmentsToMove", "-1"},
                                   {"pauseCoordination", "\"soon\""},
                                   {"decommissioningNodes", "{}"},
                                   {"killTaskSlotRatio", "2"},
                                   {"cloneServers", R"({"a:1": "b:2"})"},
                                   {"historicalTierAliases", R"({"hot": ["a"]})"}}) {
    const auto json = fmt::format(R"({{"{}": {}}})", key, value);
    const std::string name = key;
    CHECK_FAILS(completeCoordinatorConfig({}, json), InvalidInput, name);
  }
}

TEST_CASE("a historical's id and roster outlast a power loss") {
  MemoryFileSystem files;
  Random random(1);
  const HistoricalIdentity before(files, "/data/historical", random);
  CHECK(before.readRoster().empty());
  const HistoricalRoster roster{{HistoricalId{"other"}, HistoricalLabel{"hot", "a:1"}}};
  before.writeRoster({});
  before.writeRoster(roster);
  files.losePower();
  const HistoricalIdentity after(files, "/data/historical", random);
  CHECK(after.id() == before.id());
  CHECK(after.readRoster() == roster);
  CHECK(HistoricalIdentity(files, "/wiped", random).id() != before.id());
}

}  // namespace
}  // namespace henge::test
