#include "storage/audit.hpp"
#include "storage/retention/rule_book.hpp"
#include "tests/storage/retention/ledger.hpp"

namespace henge::test {
namespace {

/// At hour 100.
bool ruleMatches(std::string_view members, Interval segment) {
  return readRules(fmt::format("[{{{}}}]", members)).at(0).matches(segment, Timestamp(100h));
}

TEST_CASE("a rule that keeps needs an overlap, and one that drops needs the whole segment") {
  const std::vector segments{hours(80, 90),  hours(89, 91),   hours(90, 100),
                             hours(99, 101), hours(100, 110), kEternity};
  const auto [members, wanted] = GENERATE(table<std::string, std::string>({
      {R"("type": "loadForever")", "111111"},
      {R"("type": "dropForever")", "111111"},
      {R"("type": "broadcastForever")", "111111"},
      {R"("type": "loadByPeriod", "period": "PT10H")", "011111"},
      {R"("type": "broadcastByPeriod", "period": "PT10H")", "011111"},
      {R"("type": "loadByPeriod", "period": "PT10H", "includeFuture": false)", "011101"},
      {R"("type": "loadByPeriod", "period": "P0D", "includeFuture": "false")", "000101"},
      {R"("type": "dropByPeriod", "period": "PT10H")", "001110"},
      {R"("type": "dropByPeriod", "period": "PT10H", "includeFuture": false)", "001000"},
      {R"("type": "dropBeforeByPeriod", "period": "PT10H")", "100000"},
      {R"("type": "loadByInterval", "interval": "1970-01-04T18/PT10H")", "011101"},
      {R"("type": "broadcastByInterval", "interval": "1970-01-04T18/PT10H")", "011101"},
      {R"("type": "dropByInterval", "interval": "1970-01-04T18/PT10H")", "001000"},
  }));
  std::string matched;
  for (const auto& segment : segments) {
    matched += ruleMatches(members, segment) ? '1' : '0';
  }
  CAPTURE(members);
  CHECK(matched == wanted);
}

TEST_CASE("a period of months follows the calendar") {
  const auto rules = readRules(R"([{"type": "dropBeforeByPeriod", "period": "P1M"}])");
  const auto day = parseInterval("2023-02-28/P1D");
  CHECK_FALSE(isDropped(rules, day, parseTime("2023-03-31T23:59")));
  CHECK(isDropped(rules, day, parseTime("2023-04-01")));
}

TEST_CASE("rules are shown with Druid's defaults, and read back as they were") {
  const auto shown = writeRules(readRules(R"([{"type": "loadByPeriod", "period": "P1Y"},
      {"type": "dropBeforeByPeriod", "period": "P0D"}, {"type": "dropByInterval", "interval": "2020/2021"},
      {"type": "loadForever", "tieredReplicants": {"hot": "1", "cold": 0}, "useDefaultTierForNull": false}])"));
  CHECK(shown ==
        R"([{"period":"P1Y","includeFuture":true,"tieredReplicants":{"_default_tier":2},)"
        R"("useDefaultTierForNull":true,"type":"loadByPeriod"},{"period":"P0D","type":"dropBeforeByPeriod"},)"
        R"({"interval":"2020-01-01T00:00:00.000Z/2021-01-01T00:00:00.000Z","type":"dropByInterval"},)"
        R"({"tieredReplicants":{"cold":0,"hot":1},"useDefaultTierForNull":false,"type":"loadForever"}])");
  CHECK(writeRules(readRules(shown)) == shown);
  const Rule always{.action = Rule::Action::Drop, .span = Rule::Span::Interval, .interval = kEternity};
  CHECK(readRules(writeRules({always})).at(0).interval == kEternity);
}

TEST_CASE("a bad rule is refused, with its field") {
  const auto [json, phrase] = GENERATE(table<std::string, std::string>({
      {R"({"type": "dropForever"})", "must be a JSON list"},
      {"[null]", "[[0]]: is required"},
      {R"([{"type": "loadForever"}, {}])", "[[1].type]: is required"},
      {R"([{"type": "loadPartialForever"}])", "is not supported"},
      {R"([{"type": "dropByPeriod"}])", "period]: is required"},
      {R"([{"type": "dropBeforeByPeriod", "period": "P-1D"}])", "not an ISO 8601 period"},
      {R"([{"type": "dropByInterval", "interval": "2021/2020"}])", "ends before it starts"},
      {R"([{"type": "loadForever", "tieredReplicants": {"hot": -1}}])", "at least 0"},
      {R"([{"type": "loadForever", "tieredReplicants": {"hot": 0}}])", "no replicas"},
      {R"([{"type": "loadForever", "tieredReplicants": {}}])", "no replicas"},
      {R"([{"type": "loadForever", "useDefaultTierForNull": false}])", "no replicas"},
  }));
  CHECK_FAILS(readRules(json), InvalidInput, phrase);
}

TEST_CASE_METHOD(Ledger, "the first rule that matches decides, and the defaults come last") {
  load({{"kept", hours(0, 1)}, {"unmatched", hours(1, 2)}, {"dropped", hours(2, 3)}});
  load({{"other", hours(0, 1)}}, {}, "news");
  CHECK(droppedByRules(catalog, now).empty());
  commit(PutRules{"wiki", R"([{"type": "loadByInterval", "interval": "1970/PT1H"},
      {"type": "dropByInterval", "interval": "1970/PT1H"},
      {"type": "dropByInterval", "interval": "1970-01-01T02/PT1H"}])"});
  commit(PutRules{"_default", "[]"});
  commit(ApplyRules{});
  CHECK(unused() == Names{"dropped"});
  commit(PutRules{"_default", R"([{"type": "dropForever"}])"});
  commit(ApplyRules{});
  CHECK(used() == Names{"kept"});

  commit(PutRules{"_default", R"([{"type": "loadForever"}])"});
  CHECK(commit(ApplyRules{}).segments.empty());
}

TEST_CASE_METHOD(Ledger, "a segment ages out of a period") {
  load({{"hour", hours(0, 1)}});
  commit(PutRules{"wiki", R"([{"type": "loadByPeriod", "period": "PT5H"}, {"type": "dropForever"}])"});
  CHECK(droppedByRules(catalog, Timestamp(6h) - 1ms).empty());
  CHECK(droppedByRules(catalog, Timestamp(6h)) == std::set{SegmentId{"hour"}});
}

TEST_CASE_METHOD(Ledger, "the history keeps each datasource's latest changes, in order") {
  commit(PutRules{"wiki2", "[]", "ann", "first"});
  for (std::size_t number = 0; number < kAuditEntriesKept + 2; ++number) {
    commit(PutRules{"wiki", "[]", "bob", std::to_string(number)});
  }
  const auto history = auditEntriesUnder(kRuleHistorySettings, catalog.settings);
  REQUIRE(history.size() == kAuditEntriesKept + 1);
  CHECK(history[0].author == "ann");
  CHECK(history[1].comment == "2");
  CHECK(history.back().comment == std::to_string(kAuditEntriesKept + 1));
  CHECK(history.back().time == kNow);
}

}  // namespace
}  // namespace henge::test
