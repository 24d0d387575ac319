#include "apps/http/sql_planning.hpp"

#include <ranges>

#include "apps/http/access/specs.hpp"
#include "apps/http/cluster_facts.hpp"
#include "apps/http/traffic/forwarding.hpp"
#include "apps/http/traffic/query_reads.hpp"
#include "apps/http/traffic/traffic.hpp"
#include "base/json_writer.hpp"
#include "ingest/sql/sql_spec.hpp"
#include "query/sql/ingestion/ingestion.hpp"
#include "query/sql/request/parameters.hpp"
#include "query/sql/syntax/parser.hpp"

namespace henge::http {
namespace {

std::string shownParametersOf(const sql::Request& request) {
  if (!request.parameters || request.parameters->empty()) {
    return {};
  }
  JsonWriter out;
  out.beginArray();
  for (const auto& parameter : *request.parameters) {
    if (out.size() > kKiB) {
      break;
    }
    if (!parameter.elements) {
      out.value(parameter.value);
      continue;
    }
    out.beginArray();
    for (const auto& element : *parameter.elements | std::views::take(kKiB)) {
      out.value(element);
    }
    out.endArray();
  }
  return out.endArray().take();
}

/// Goes from thread to thread, but is used by one at a time.
struct SqlJob {
  sql::Request request;
  std::string id;
  SqlUse use;
  Timestamp now;
  std::uint64_t maxTimeChunks;
  CallerPtr caller;
  sql::ast::Statement statement{};
  sql::NamedTables named{};
  sql::Options options{};
  sql::IngestionOptions ingestion{};
  std::optional<sql::ast::Position> errorPosition{};
  /// What the statement reads, as far as it was planned.
  std::set<std::string> datasources{};
  /// Of an INSERT or REPLACE.
  DatasourceReads readsOfTask{};

  void parse() {
    // An error in the text is still given the id from the context.
    id = sql::queryIdIn(request.context).value_or(id);
    statement = sql::parseStatement(request.text);
    sql::applyAssignments(request.context, statement.assignments);
    id = sql::queryIdIn(request.context).value_or(id);
    if (use == SqlUse::Task) {
      ingestion = sql::readIngestionContext(request.context, now);
      options = {.settings = ingestion.settings, .timeout = kRequestTimeout};
    } else {
      options = sql::readContext(request.context, now);
    }
    named = sql::NamedTables(statement.tables);
  }

  [[nodiscard]] PlannedSql plan(ClusterFacts& facts) {
    facts.restrictTo(*caller, statement.ingestion ? statement.ingestion->target : "");
    auto catalog = catalogOf(facts, named);
    // Also for a statement that is only explained or described, whose plan is never admitted.
    catalog.whenRead = [this](const std::string& datasource) {
      datasources.insert(datasource);
      caller->require(Right::Read, datasource);
    };
    if (!request.parameters) {
      return {sql::planStatement(statement, catalog, options.settings, std::nullopt)};
    }
    const auto constants = sql::bindParameters(*request.parameters, statement.parameters, options.settings);
    if (use != SqlUse::Task) {
      return {sql::planStatement(statement, catalog, options.settings, std::span(constants))};
    }
    // The task plans again, but knows too few names to suggest one.
    const auto planned = sql::planIngestion(statement, catalog, ingestion, constants);
    readsOfTask = readsOf(planned.query.plan);
    auto task = taskOf(facts.descriptions);
    return statement.explains ? PlannedSql{explained(planned)} : PlannedSql{.task = std::move(task)};
  }

  [[nodiscard]] SubmitTask taskOf(const Descriptions& descriptions) const {
    SqlSpec spec{
        request, now, descriptions.datasources, {descriptions.lookups.begin(), descriptions.lookups.end()}};
    std::erase_if(spec.schemas, [&](const auto& entry) { return !named.names().contains(entry.first); });
    auto json = writeSqlSpec(spec, {"query-" + id});
    return {describeTaskAs(*caller, json, maxTimeChunks), std::move(json)};
  }
};

class SqlPlanning : public std::enable_shared_from_this<SqlPlanning> {
 public:
  SqlPlanning(const Call& call, sql::Request request, SqlUse use, std::function<void(SqlOutcome)> then)
      : gateway_(call.gateway),
        inquiry_(std::make_shared<Inquiry>(call, use == SqlUse::Jdbc ? "jdbc" : "sql",
                                           std::make_shared<const std::string>(request.text))),
        job_(std::make_shared<SqlJob>(SqlJob{std::move(request), inquiry_->record().id, use,
                                             gateway_.services().runtime.clock().now(),
                                             gateway_.services().maxTimeChunks, call.caller})),
        then_(std::move(then)),
        began_(gateway_.now()),
        abandoned_(use == SqlUse::Task ? std::stop_token() : call.abandoned) {}

  void parse() {
    const auto step = [inquiry = inquiry_](SqlJob& job) {
      inquiry->matchText();
      inquiry->record().parameters = shownParametersOf(job.request);
      job.parse();
    };
    work(step, &SqlPlanning::route);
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

  /// Before planning, since the datasources may be known only where they are routed to.
  void route(Done /*parsed*/) {
    auto& pools = gateway_.traffic().pools;
    std::vector<PoolBroker> candidates;
    std::optional<RemoteSql> remote;
    const auto routing = attempt([&] {
      const auto sources = sourcesOf(job_->statement);
      inquiry_->record().datasources = job_->datasources = sources.datasources;
      if (const auto* rule = inquiry_->route(); rule != nullptr && !rule->cluster.empty()) {
        admitForCluster(rule->cluster, sources);
        remote = {rule->cluster, std::move(job_->request)};
      } else {
        candidates = pools.candidatesFor(rule);
      }
    });
    if (!routing.ok()) {
      finish(routing.error());
    } else if (remote) {
      finish(PlannedSql{.timeout = timeLeft(), .remote = std::move(remote)});
    } else {
      pools.chooseLeastLoaded(std::move(candidates), [self = shared_from_this()](const PoolBroker& chosen) {
        self->gather(chosen);
      });
    }
  }

  void admitForCluster(const std::string& cluster, const StatementSources& sources) {
    if (job_->use != SqlUse::Query || job_->statement.ingestion) {
      fail(ErrorKind::InvalidInput,
           "Datasource [{}] is routed to cluster [{}], and {} not forwarded; post a query to /druid/v2/sql, "
           "or use that cluster",
           excerpt(*sources.datasources.begin()), cluster,
           job_->use == SqlUse::Jdbc ? "JDBC is" : "INSERT and REPLACE are");
    }
    // The other cluster would show there all that its token may see.
    if (!sources.otherTable.empty()) {
      refuseToForward(cluster, fmt::format("[{}]", excerpt(sources.otherTable)));
    }
    DatasourceReads reads;
    for (const auto& datasource : sources.datasources) {
      reads.emplace(datasource, job_->statement.explains ? std::optional(Intervals()) : std::nullopt);
    }
    inquiry_->admit(std::move(reads));
  }

  void gather(const PoolBroker& describer) {
    gatherFacts(gateway_, describer.broker, job_->named, timeLeft(), then(&SqlPlanning::plan));
  }

  void plan(ClusterFacts facts) {
    const auto step = [facts = std::make_shared<ClusterFacts>(std::move(facts)), inquiry = inquiry_,
                       abandoned = abandoned_, deadline = gateway_.now() + timeLeft()](SqlJob& job) {
      PlannedSql sql;
      inquiry->prepare([&] { sql = job.plan(*facts); }, abandoned, deadline);
      return sql;
    };
    work(step, &SqlPlanning::planned);
  }

  void planned(PlannedSql sql) {
    if (sql.task) {
      if (const auto admitted = attempt([&] { inquiry_->admit(job_->readsOfTask); }); !admitted.ok()) {
        finish(admitted.error());
        return;
      }
    }
    const auto& options = job_->options;
    finish(PlannedSql{std::move(sql.query), options.settings, timeLeft(), options.query,
                      options.stringifiesArrays, std::move(sql.task)});
  }

  void finish(Result<PlannedSql> outcome) {
    inquiry_->record().id = job_->id;
    inquiry_->record().datasources = job_->datasources;
    if (!outcome.ok()) {
      inquiry_->finish(outcome.error());
    }
    then_({job_->id, std::move(outcome), inquiry_, job_->errorPosition, job_->statement.query != nullptr});
  }

  Gateway& gateway_;
  InquiryPtr inquiry_;
  std::shared_ptr<SqlJob> job_;
  std::function<void(SqlOutcome)> then_;
  SteadyTime began_;
  /// A task is wanted whether or not its client waits.
  std::stop_token abandoned_;
};

}  // namespace

void planSql(const Call& call, sql::Request request, SqlUse use, std::function<void(SqlOutcome)> then) {
  std::make_shared<SqlPlanning>(call, std::move(request), use, std::move(then))->parse();
}

}  // namespace henge::http
