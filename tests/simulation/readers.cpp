#include "tests/simulation/readers.hpp"

#include "query/cache/cached_form.hpp"
#include "query/native/native_query.hpp"

namespace henge::simulation {
namespace {

constexpr Millis kQueryTimeout = 10s;

}  // namespace

Readers::Readers(World& world, Cluster& cluster, Ledger& ledger)
    : world_(world), cluster_(cluster), ledger_(ledger), plan_(native::readQuery(ledger.query()).plan) {}

void Readers::start() {
  if (const auto* process = cluster_.anyProcess(Role::Broker)) {
    ask(*process, [](const auto& /*seen*/) {});
  }
  world_.scheduler.after(world_.dice.between(0ms, 2s), [this] { start(); });
}

void Readers::askEveryBroker() {
  for (const auto* process : cluster_.processes(Role::Broker)) {
    ask(*process, [](const auto& /*seen*/) {});
  }
}

void Readers::ask(const Process& process, std::function<void(std::optional<Seen>)> then) {
  auto& dice = world_.dice;
  const Query query{&process,
                    process.node().broker,
                    {dice.random().next()},
                    {ledger_.tick(), cluster_.mayBeUnaware(process), lastSeen_[process.number]},
                    std::move(then)};
  const bool cachesResult = dice.oneIn(2);
  const bool cachesSegments = dice.oneIn(4);
  const CursorLease lease{
      {process.door.address},
      kQueryTimeout,
      {.resultCache = {cachesResult, cachesResult}, .segmentCache = {cachesSegments, cachesSegments}}};
  cluster_.ask(process, query.broker, OpenQuery{plan_, lease, query.cursor},
               [this, query](Result<QueryStart> start) {
                 if (!start.ok()) {
                   noteFailure(query, start.error());
                 } else if (const auto* opened = std::get_if<OpenedQuery>(&start.value())) {
                   auto started = query;
                   started.asking.isStale = query.asking.isStale || opened->stale;
                   opened->cached ? take(started, decodeFromCache(*opened->cached)) : fetch(started);
                 } else {
                   noteFailure(query, {ErrorKind::Unavailable, std::get<RefusedQuery>(start.value()).reason});
                 }
               });
}

void Readers::fetch(const Query& query) {
  cluster_.ask(*query.process, query.broker, FetchRows{query.cursor}, [this, query](Result<Chunk> chunk) {
    chunk.ok() ? take(query, chunk.value()) : noteFailure(query, chunk.error());
  });
}

void Readers::take(Query query, const Chunk& chunk) {
  for (const auto& rows : chunk.rows) {
    Ledger::readInto(query.seen, rows.table);
  }
  if (!chunk.last) {
    fetch(query);
    return;
  }
  const bool isStale = query.asking.isStale;
  std::string counts;
  for (const auto& [source, events] : query.seen) {
    counts += fmt::format(" {}:{}", source, events.size());
  }
  world_.note(isStale ? "stale answers" : "answers",
              fmt::format("{} from process {}:{}", ledger_.datasource(), query.process->number, counts));
  ledger_.check(query.seen, query.asking);
  if (!isStale) {
    lastSeen_[query.process->number] = query.seen;
  }
  query.then(isStale ? std::nullopt : std::optional(query.seen));
}

void Readers::noteFailure(const Query& query, const Error& error) {
  if (!mayFail || !isTransient(error)) {
    fail(ErrorKind::Internal, "A query of [{}] failed, which no fault excuses: {}", ledger_.datasource(),
         error.what());
  }
  world_.note("queries failed", error.what());
  query.then(std::nullopt);
}

}  // namespace henge::simulation
