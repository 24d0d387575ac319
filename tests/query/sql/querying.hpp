// Datasources to send SQL to, served in every way that must give the same answer.
#pragma once

#include "query/expression/lookup_table.hpp"
#include "query/sql/planner/planner.hpp"
#include "tests/query/datasource.hpp"

namespace henge::test {

class Database {
 public:
  /// The segments of each datasource, as tableOf gives them.
  explicit Database(const std::map<std::string, std::vector<Table>>& datasources = {});

  void addLookup(const std::string& name, const LookupTable::Entries& entries);
  sql::Settings& settings() { return settings_; }

  [[nodiscard]] sql::PlannedQuery plan(std::string_view text,
                                       const std::vector<sql::Typed>& parameters = {}) const;
  [[nodiscard]] sql::PlannedQuery describe(std::string_view text) const;

  /// Such as "a 1 true | null 2.0 false". Times are in ISO form, and arrays and multi-value cells in JSON.
  std::string rows(std::string_view text, const std::vector<sql::Typed>& parameters = {});
  /// Such as "page:VARCHAR EXPR$1:BIGINT".
  [[nodiscard]] std::string columns(std::string_view text) const;

  Datasource& segments() { return *segments_; }
  [[nodiscard]] const sql::Catalog& catalog() const { return catalog_; }

  /// Runs those before it.
  Plan lastStageOf(StagedPlan& stages, Layout layout, const WorkContext& context);

 private:
  [[nodiscard]] Plan withLookups(Plan plan) const;

  std::unique_ptr<Datasource> segments_;
  sql::Catalog catalog_;
  sql::Settings settings_;
  std::map<std::string, Blob> lookups_;
};

/// `sales` has two segments: (day, shop, item, units, price), with nulls. `shops` has (shop, city), and
/// `posts` has (title, tags), which is multi-value. The lookup `regions` maps cities.
Database sampleDatabase();

}  // namespace henge::test
