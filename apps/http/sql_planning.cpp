#include "apps/http/sql_planning.hpp"

#include "apps/http/cluster_facts.hpp"
#include "apps/http/query_cursor.hpp"
#include "query/sql/request/context.hpp"
#include "query/sql/request/parameters.hpp"
#include "query/sql/syntax/parser.hpp"

namespace henge::http {
namespace {

/// Goes from thread to thread, but is used by one at a time.
struct SqlJob {
  sql::Request request;
  std::string id;
  sql::ast::Statement statement{};
  sql::NamedTables named{};
  sql::Options options{};
  std::optional<sql::ast::Position> errorPosition{};

  void parse(Timestamp now) {
    // An error in the text is still given the id from the context.
    id = sql::queryIdIn(request.context).value_or(id);
    statement = sql::parseStatement(request.text);
    sql::applyAssignments(request.context, statement.assignments);
    id = sql::queryIdIn(request.context).value_or(id);
    options = sql::readContext(request.context, now);
    named = sql::NamedTables(statement.tables);
  }

  [[nodiscard]] sql::PlannedQuery plan(const ClusterFacts& facts) const {
    const auto catalog = catalogOf(facts, named);
    if (!request.parameters) {
      return sql::planStatement(statement, catalog, options.settings, std::nullopt);
    }
    const auto constants = sql::bindParameters(*request.parameters, statement.parameters, options.settings);
    return sql::planStatement(statement, catalog, options.settings, std::span(constants));
  }
};

class SqlPlanning : public std::enable_shared_from_this<SqlPlanning> {
 public:
  SqlPlanning(Gateway& gateway, sql::Request request, std::function<void(SqlOutcome)> then)
      : gateway_(gateway),
        job_(std::make_shared<SqlJob>(SqlJob{std::move(request), newQueryId(gateway)})),
        then_(std::move(then)),
        began_(gateway.now()) {}

  void parse() {
    work([now = gateway_.services().runtime.clock().now()](SqlJob& job) { job.parse(now); },
         &SqlPlanning::gather);
  }

 private:
  template <class T>
  Callback<T> then(void (SqlPlanning::*next)(T)) {
    return [self = shared_from_this(), next](Result<T> result) {
      result.ok() ? ((*self).*next)(std::move(result.value())) : self->finish(result.error());
    };
  }

  /// An Error has no place for the position, so that is noted before it leaves the thread.
  template <class Step, class T>
  void work(Step step, void (SqlPlanning::*next)(T)) {
    const auto notingPosition = [job = job_, step = std::move(step)] {
      try {
        return step(*job);
      } catch (const sql::ast::SqlError& error) {
        job->errorPosition = error.position();
        throw;
      }
    };
    gateway_.offload(gateway_.services().runtime.drivers(), notingPosition, then(next));
  }

  [[nodiscard]] Millis timeLeft() const {
    return std::max<Millis>(job_->options.timeout - (gateway_.now() - began_), 1ms);
  }

  void gather(Done /*parsed*/) { gatherFacts(gateway_, job_->named, timeLeft(), then(&SqlPlanning::plan)); }

  void plan(ClusterFacts facts) {
    work([facts = std::make_shared<ClusterFacts>(std::move(facts))](SqlJob& job) { return job.plan(*facts); },
         &SqlPlanning::planned);
  }

  void planned(sql::PlannedQuery query) {
    const auto& options = job_->options;
    finish(
        PlannedSql{std::move(query), options.settings, timeLeft(), options.query, options.stringifiesArrays});
  }

  void finish(Result<PlannedSql> outcome) { then_({job_->id, std::move(outcome), job_->errorPosition}); }

  Gateway& gateway_;
  std::shared_ptr<SqlJob> job_;
  std::function<void(SqlOutcome)> then_;
  SteadyTime began_;
};

}  // namespace

void planSql(Gateway& gateway, sql::Request request, std::function<void(SqlOutcome)> then) {
  std::make_shared<SqlPlanning>(gateway, std::move(request), std::move(then))->parse();
}

}  // namespace henge::http
