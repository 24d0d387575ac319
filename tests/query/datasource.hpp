// Segments to send queries to, served in every way that must give the same answer.
#pragma once

#include <string>
#include <vector>

#include "query/aggregate/common_ids.hpp"
#include "query/engine/execution.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/columns.hpp"
#include "tests/support/memory_file_system.hpp"
#include "tests/support/thread_pool.hpp"

namespace henge::test {

/// `schema` is such as "page:STRING size:LONG". `rows` are JSON lists, in order of time: the time, then a
/// cell for each column. A list in a cell is a multi-value row.
Table tableOf(std::string_view schema, std::string_view rows);

/// A query with those fields, over all time unless they include intervals.
std::string queryOf(std::string_view type, std::string_view fields);

/// An answer's values without their names, such as "a 1 | null 2.0". A multi-value cell reads "[a,b]".
std::string valuesIn(const std::string& answer);
/// The same, with each result's timestamp before its values.
std::string timedValuesIn(const std::string& answer);

std::string textOf(const Value& value);

struct Layout {
  bool sealed = false;
  /// Segments are dealt out in turn.
  std::size_t servers = 1;
  /// Lowers what an operator may hold before it spills.
  std::optional<std::size_t> shareBytes{};
};

class Datasource {
 public:
  /// The segments are named s0, s1 and so on.
  explicit Datasource(const std::vector<Table>& segments);
  /// Several datasources, where a scan reads only those that it names.
  static std::unique_ptr<Datasource> ofNamed(const std::map<std::string, std::vector<Table>>& datasources);

  void hide(std::size_t segment, std::string_view interval);

  /// The answer, after checking that it is the same from memory and from sealed segments, from one server and
  /// from several, on one thread and on several, and when everything spills.
  std::string ask(const std::string& query);
  std::string ask(const std::string& query, Layout layout, const WorkContext& context);

  /// What `answer` gives in each of those ways.
  std::string inEveryLayout(const std::function<std::string(Layout, const WorkContext&)>& answer);
  void run(const Plan& plan, Layout layout, const WorkContext& context,
           const std::function<void(Chunk)>& take);

  std::string values(std::string_view type, std::string_view fields) {
    return valuesIn(ask(queryOf(type, fields)));
  }
  std::string timedValues(std::string_view type, std::string_view fields) {
    return timedValuesIn(ask(queryOf(type, fields)));
  }

 private:
  /// By server.
  [[nodiscard]] std::vector<std::vector<SourceTable>> heldFor(const Scan& scan, Layout layout) const;

  /// The datasource of each segment. Empty if every scan reads all.
  std::vector<std::string> owners_;
  MemoryBudget memory_{kGiB};
  CommonIdCache idCache_{memory_};
  std::vector<SourceTable> live_;
  std::vector<SourceTable> sealed_;
  MemoryFileSystem files_;
  ThreadPool pool_{3};
};

}  // namespace henge::test
