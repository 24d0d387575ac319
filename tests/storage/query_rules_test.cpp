#include "base/iso_time.hpp"
#include "storage/policy/allowances.hpp"
#include "tests/storage/policies.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

bool isBlocked(const std::string& rule, const JudgedQuery& query) {
  const auto policy = policyOf({{"blocks/rule", rule}});
  return !attempt([&] { policy.blocks.check(query); }).ok();
}

JudgedQuery scanWithin(std::initializer_list<std::string_view> texts) {
  Intervals intervals;
  std::ranges::transform(texts, std::back_inserter(intervals), parseInterval);
  return {"ann", "scan", {{"a", intervals}}};
}

TEST_CASE("a block holds only if all of its conditions do") {
  const std::string rule =
      R"({"dataSources": ["log*"], "callers": ["a*"], "exemptCallers": ["al"], "queryTypes": ["GROUPBY"]})";
  CHECK(isBlocked(rule, {"ann", "groupBy", {{"a", Intervals()}, {"logs", Intervals()}}}));
  CHECK_FALSE(isBlocked(rule, {"ann", "groupBy", {{"a", Intervals()}}}));
  CHECK_FALSE(isBlocked(rule, {"ann", "groupBy"}));
  CHECK_FALSE(isBlocked(rule, {"ann", "scan", {{"logs", Intervals()}}}));
  CHECK_FALSE(isBlocked(rule, {"bob", "groupBy", {{"logs", Intervals()}}}));
  CHECK_FALSE(isBlocked(rule, {"al", "groupBy", {{"logs", Intervals()}}}));
  CHECK(isBlocked(R"({"callers": ["ann"]})", {"ann", "sql"}));
}

TEST_CASE("a block adds up the times that are read of one datasource") {
  const std::string twoDays = R"({"longerThan": "P2D"})";
  CHECK_FALSE(isBlocked(twoDays, scanWithin({"2020/P1D", "2024/P1D"})));
  CHECK(isBlocked(twoDays, scanWithin({"2020/P1D", "2024/P1DT0.001S"})));
  CHECK(isBlocked(twoDays, {"ann", "sql", {{"a", Intervals{kEternity}}}}));
  CHECK(isBlocked(twoDays, {"ann", "sql", {{"a", std::nullopt}}}));
  CHECK_FALSE(isBlocked(R"({"longerThan": "P1M"})", scanWithin({"2024-01/2024-02"})));
  CHECK_FALSE(isBlocked(R"({"longerThan": "P1Y"})", scanWithin({"2024/2025"})));

  const std::string closed = R"({"touching": "2020/2021"})";
  CHECK_FALSE(isBlocked(closed, scanWithin({"2019/2020", "2021/2022"})));
  CHECK(isBlocked(closed, scanWithin({"2019/2020-01-01T00:00:00.001"})));
  CHECK_FALSE(isBlocked(R"({"touching": "2020/2021", "longerThan": "P1D"})", scanWithin({"2020/P1D"})));
}

TEST_CASE("a rule that could be misread is refused") {
  const auto refuses = [](const std::string& kind, const std::string& json, const std::string& words) {
    CHECK_FAILS(policyOf({{kind + "/rule", json}}), InvalidInput, words);
  };
  refuses("blocks", R"({"message": "no", "exemptCallers": ["a"]})", "needs a condition");
  refuses("blocks", R"({"dataSources": []})", "must not be empty");
  refuses("blocks", R"({"dataSource": ["a"]})", "is not known");
  refuses("blocks", R"({"queryTypes": ["select"]})", "[select] is not supported");
  refuses("blocks", R"({"text": "("})", "no regular expression");
  refuses("blocks", R"({"longerThan": "PT0S"})", "longerThan");
  refuses("blocks", R"({"touching": "2020/2020"})", "must cover some time");
  refuses("limits", R"({"concurrent": 1})", "per");
  refuses("limits", R"({"per": "caller"})", "needs [concurrent] or [rate]");
  refuses("limits", R"({"per": "caller", "concurrent": 0})", "concurrent");
  refuses("limits", R"({"per": "caller", "concurrent": 1, "burst": 2})", "needs [rate]");
  refuses("limits", R"({"per": "caller", "rate": 1, "period": "P1Y"})", "at most 31 days");
  refuses("routes", R"({"pool": "a"})", "dataSources");
  refuses("routes", R"({"dataSources": ["a"]})", "either [pool] or [cluster]");
  refuses("routes", R"({"dataSources": ["a"], "pool": "a b"})", "[a b] will not do");
  refuses("routes", R"({"dataSources": ["a"], "cluster": "west"})", "[west] to be among the clusters");
}

struct Limited {
  QueryLimits limits;
  Allowances allowances{};
  SteadyTime now{1h};

  auto take(const std::string& caller, const std::set<std::string>& datasources = {}) {
    return allowances.take(limits, caller, datasources, now);
  }

  /// Zero if the query may run.
  Millis waitOf(const std::string& caller, const std::set<std::string>& datasources = {}) {
    const auto taken = take(caller, datasources);
    const auto* refusal = std::get_if<Allowances::Refusal>(&taken);
    return refusal == nullptr ? 0ms : refusal->retryAfter;
  }
};

Limited limitedBy(const std::string& rule) {
  return {policyOf({{"limits/rule", rule}}).limits};
}

TEST_CASE("a rate gives its burst at once, and then one query after another") {
  auto limited = limitedBy(R"({"per": "caller", "rate": 6, "period": "PT1M", "burst": 2})");
  for (int round = 0; round < 2; ++round) {
    CHECK(limited.waitOf("ann") == 0s);
    CHECK(limited.waitOf("ann") == 0s);
    CHECK(limited.waitOf("ann") == 10s);
    limited.now += 9s;
    CHECK(limited.waitOf("ann") == 1s);
    limited.now += 1s;
    CHECK(limited.waitOf("ann") == 0s);
    CHECK(limited.waitOf("ann") == 10s);
    limited.now += 1h;
  }
  CHECK(limited.waitOf("ann") + limited.waitOf("ann") == 0s);
  limited.limits.at("rule").rate->queries = 7;
  CHECK(limited.waitOf("ann") == 0s);
}

TEST_CASE("an allowance is shared as the limit says") {
  const auto passing = [](const std::string& per) {
    auto limited = limitedBy(fmt::format(R"({{"per": "{}", "concurrent": 1, "dataSources": ["a*"]}})", per));
    std::string passed;
    for (const auto& [caller, datasource] :
         {std::pair{"ann", "a1"}, {"ann", "a1"}, {"ann", "a2"}, {"bob", "a1"}, {"ann", "b"}}) {
      passed += limited.waitOf(caller, {datasource}) == 0s ? 'y' : 'n';
    }
    return passed;
  };
  CHECK(passing("limit") == "ynnny");
  CHECK(passing("caller") == "ynnyy");
  CHECK(passing("dataSource") == "ynyny");
  CHECK(passing("callerAndDataSource") == "ynyyy");
}

TEST_CASE("a query counts once, and a refused one not at all") {
  Limited limited{policyOf({{"limits/often", R"({"per": "caller", "rate": 2, "period": "PT1H"})"},
                            {"limits/wide", R"({"per": "dataSource", "concurrent": 1})"}})
                      .limits};
  const auto places = std::get<Allowances::Places>(limited.take("ann", {"a", "b"}));
  CHECK_FALSE(limited.allowances.areWanted(places));
  CHECK(limited.waitOf("ann", {"b", "c"}) == 1s);
  CHECK(limited.allowances.areWanted(places));
  CHECK(limited.waitOf("ann", {"c"}) == 0s);
  limited.allowances.giveBack(places);
  CHECK(limited.waitOf("ann", {"a"}) == 30min);
  CHECK(limited.waitOf("bob", {"a"}) == 0s);
}

TEST_CASE("a flood of names neither fills the memory nor frees a used allowance") {
  auto limited = limitedBy(R"({"per": "dataSource", "rate": 2, "period": "P1D"})");
  CHECK(limited.waitOf("ann", {"hot"}) + limited.waitOf("ann", {"hot"}) == 0s);
  std::size_t most = 0;
  for (std::size_t number = 0; number < 2 * Allowances::kMostKept; ++number) {
    std::ignore = limited.take("bob", {std::to_string(number)});
    most = std::max(most, limited.allowances.size());
  }
  CHECK(most <= Allowances::kMostKept);
  CHECK(limited.waitOf("ann", {"hot"}) == 12h);
}

TEST_CASE("the first route by priority and name takes a query") {
  const auto policy = policyOf({{"clusters/west", R"({"url": "http://127.0.0.1:1"})"},
                                {"routes/b", R"({"dataSources": ["a*"], "pool": "p"})"},
                                {"routes/c", R"({"dataSources": ["a1", "c"], "pool": "q"})"},
                                {"routes/d", R"({"dataSources": ["a2"], "pool": "r", "priority": 1})"},
                                {"routes/e", R"({"dataSources": ["*"], "callers": ["bob"], "pool": "s"})"},
                                {"routes/far", R"({"dataSources": ["w*"], "cluster": "west"})"}});
  const auto ruleOf = [&](const std::set<std::string>& datasources, std::string_view caller = "ann") {
    const auto* rule = policy.routes.find(caller, datasources);
    return rule == nullptr ? "" : rule->name;
  };
  CHECK(ruleOf({"a1"}) == "b");
  CHECK(ruleOf({"a2"}) == "d");
  CHECK(ruleOf({"a1", "a2", "c"}) == "d");
  CHECK(ruleOf({"b", "c", "x"}) == "c");
  CHECK(ruleOf({"x"}).empty());
  CHECK(ruleOf({}).empty());
  CHECK(ruleOf({}, "bob") == "e");
  CHECK(ruleOf({"w1", "w2"}) == "far");
  CHECK_FAILS(ruleOf({"a1", "w1"}), InvalidInput, "[w1], which is routed to cluster [west]");
  CHECK_FAILS(ruleOf({"w1", "x"}), InvalidInput, "[x], which is in this cluster");
}

}  // namespace
}  // namespace henge::test
