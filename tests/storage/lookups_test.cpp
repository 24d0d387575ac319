#include "storage/lookups.hpp"

#include "query/expression/lookup_table.hpp"
#include "tests/storage/samples.hpp"

namespace henge::test {
namespace {

LookupEntry lookupOf(std::string name, std::string tier, std::string version, const std::string& value) {
  const auto table = LookupTable::encode({{"key", value}});
  return {{std::move(name), std::move(tier)}, std::move(version), {digestOf(table.bytes()), table}};
}

Catalog catalogWith(std::vector<LookupEntry> lookups) {
  Catalog catalog;
  catalog.apply(decide(catalog, PutLookups{std::move(lookups)}, kNow));
  return catalog;
}

TEST_CASE("a name finds the default tier's lookup, or else the first tier's") {
  const auto lookups = catalogWith({lookupOf("a", "A", "1", ""), lookupOf("a", "__default", "1", ""),
                                    lookupOf("c", "y", "1", ""), lookupOf("c", "x", "1", "")})
                           .lookups;
  CHECK(findLookup(lookups, "a")->key.tier == "__default");
  CHECK(findLookup(lookups, "c")->key.tier == "x");
  CHECK(findLookup(lookups, "b") == nullptr);
  CHECK(findLookup(lookups, "d") == nullptr);
}

TEST_CASE("lookups are limited in all, and a replaced one no longer counts") {
  const std::string large(kMaxLookupBytes - kKiB, 'x');
  const auto catalog = catalogWith({lookupOf("a", "t", "1", large), lookupOf("b", "t", "1", large),
                                    lookupOf("c", "t", "1", large), lookupOf("d", "t", "1", large)});
  CHECK_NOTHROW(decide(catalog, PutLookups{{lookupOf("a", "t", "2", large)}}, kNow));
  CHECK_THROWS_WITH(decide(catalog, PutLookups{{lookupOf("e", "t", "1", large)}}, kNow),
                    Catch::Contains("64 MiB"));
}

TEST_CASE("only the tables that a broker lacks are sent") {
  const auto known =
      catalogWith({lookupOf("same", "t", "1", "x"), lookupOf("changed", "t", "1", "old")}).lookups;
  const auto latest =
      catalogWith({lookupOf("same", "t", "1", "x"), lookupOf("changed", "t", "1", "new")}).lookups;
  auto sent = withoutTables(latest, digestsOf(known));
  CHECK(findLookup(sent, "same")->contents.table.size() == 0);
  restoreTables(sent, known);
  CHECK(LookupTable(findLookup(sent, "same")->contents.table).valueAt(0) == "x");
  CHECK(LookupTable(findLookup(sent, "changed")->contents.table).valueAt(0) == "new");
}

TEST_CASE("a plan gets the lookups that it names, at any depth") {
  const auto lookups = catalogWith({lookupOf("a", "t", "1", "x"), lookupOf("b", "t", "1", "y"),
                                    lookupOf("unused", "t", "1", "z")})
                           .lookups;
  Plan plan{ReadLookup{Expr::lookup("a")}};
  plan.then(Filter{Expr::call("lookup", {Expr::column("k"), Expr::lookup("b")})});
  const auto named = lookupsNamedBy(plan, lookups);
  CHECK(named.size() == 2);
  fillLookups(plan, named);
  CHECK(LookupTable::of(plan.inputs[0].as<ReadLookup>()->lookup).valueAt(0) == "x");
  CHECK(LookupTable::of(plan.as<Filter>()->condition.arguments[1]).valueAt(0) == "y");
  CHECK_THROWS_WITH(lookupsNamedBy(plan, {}), Catch::Contains("There is no lookup"));
}

}  // namespace
}  // namespace henge::test
