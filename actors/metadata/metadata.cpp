#include "actors/metadata/metadata.hpp"

#include "actors/metadata/record_events.hpp"
#include "base/log.hpp"
#include "storage/policy/settings.hpp"

namespace henge {
namespace {

constexpr std::size_t kRecentRecords = 256;
constexpr std::size_t kMaxQueuedCalls = 10'000;
/// How long a deposed leader that commits nothing may go on answering reads.
constexpr Millis kTermCheckPause = 3s;
constexpr Millis kFailedCheckpointPause = 30s;

template <class T>
T foundTask(std::optional<T> found, const TaskId& task) {
  if (!found) {
    fail(ErrorKind::NotFound, "There is no task [{}]", excerpt(task.value));
  }
  return std::move(*found);
}

Error deposedWithoutElection(const DeepStorage& storage) {
  return {ErrorKind::Unavailable,
          fmt::format("Another coordinator has taken over deep storage [{}], so this one can change nothing. "
                      "Stop the other, and then restart this node. Several coordinators need --zookeeper",
                      storage.location())};
}

ListSettings::Answer settingsBeginningWith(std::string_view prefix, const MetadataTables& tables) {
  ListSettings::Answer settings;
  std::ranges::copy_if(tables.catalog().settings, std::inserter(settings, settings.end()),
                       [&](const auto& setting) { return setting.first.starts_with(prefix); });
  return settings;
}

std::size_t lookupBytesIn(const std::deque<Record>& records) {
  std::size_t bytes = 0;
  for (const auto& record : records) {
    for (const auto& lookup : record.lookups) {
      bytes += lookup.contents.table.size();
    }
  }
  return bytes;
}

}  // namespace

Metadata::Metadata(const Services& services, std::shared_ptr<MetadataStore> store, Position term)
    : services_(services), store_(std::move(store)), term_(term), position_(store_->position()) {}

template <class Work>
void Metadata::useStore(Work work, Callback<std::invoke_result_t<Work&, MetadataStore&>> then) {
  if (calls_.size() == kMaxQueuedCalls) {
    then(Error(ErrorKind::Unavailable, "The metadata store is too far behind"));
    return;
  }
  calls_.emplace_back([this, work = std::move(work), then = std::move(then)]() mutable {
    offload(
        services_.runtime.io(), [store = store_, work = std::move(work)] { return work(*store); },
        [this, then = std::move(then)](auto result) {
          const auto reached = store_->position();
          calls_.pop_front();
          if (!calls_.empty()) {
            calls_.front()();
          }
          if (!result.ok() && isTransient(result.error()) && term_ == Position() && !store_->leads(term_)) {
            then(deposedWithoutElection(services_.deepStorage));
          } else {
            then(std::move(result));
          }
          afterCall(reached);
        });
  });
  if (calls_.size() == 1) {
    calls_.front()();
  }
}

template <class Reader>
void Metadata::readTables(Reader reader,
                          Callback<std::invoke_result_t<Reader&, const MetadataTables&>> then) {
  useStore(
      [reader = std::move(reader), term = term_](MetadataStore& store) { return store.read(reader, term); },
      std::move(then));
}

void Metadata::start() {
  if (term_ != Position()) {
    watchTerm();
  }
  // What this fails to remove goes in a later term. A checkpoint that is due follows it.
  useStore(
      [term = term_](MetadataStore& store) {
        store.removeLeftovers(term);
        return Done{};
      },
      [](const Result<Done>& /*removed*/) {});
}

void Metadata::afterCall(Position reached) {
  if (stopIfDeposed()) {
    return;
  }
  // A commit that reported failure has taken effect after all.
  if (reached > position_) {
    recent_.clear();
    position_ = reached;
    notePolicyChange();
    followers_.answerAll();
  }
  checkpointIfDue();
}

void Metadata::watchTerm() {
  offload(
      services_.runtime.drivers(), [store = store_, term = term_] { store->confirmTerm(term); },
      [this](const Result<Done>& /*confirmed*/) {
        if (calls_.empty()) {
          afterCall(store_->position());
        } else {
          stopIfDeposed();
        }
        after(kTermCheckPause, [this] { watchTerm(); });
      });
}

/// Without a term it stays, since nobody would take its place, and every answer names the cause.
bool Metadata::stopIfDeposed() {
  const bool isDeposed = !store_->leads(term_);
  if (isDeposed && term_ != Position()) {
    log::warning("Another coordinator has taken over, which ends term {}", term_.value);
    stop();
  } else if (isDeposed && !std::exchange(hasReportedDeposal_, true)) {
    log::error("{}", deposedWithoutElection(services_.deepStorage).what());
  }
  return isDeposed;
}

void Metadata::checkpointIfDue() {
  if (!store_->leads(term_) || !store_->isCheckpointDue() || std::exchange(isCheckpointing_, true)) {
    return;
  }
  const auto goOn = [this] {
    isCheckpointing_ = false;
    checkpointIfDue();
  };
  offload(
      services_.runtime.drivers(),
      [store = store_, term = term_, cancellation = scope_.token()] {
        store->checkpoint(cancellation, term);
      },
      [this, goOn](const Result<Done>& written) {
        if (written.ok()) {
          goOn();
          return;
        }
        log::warning("Writing a checkpoint or trimming the journal failed: {}", written.error().what());
        after(kFailedCheckpointPause, goOn);
      });
}

void Metadata::on(Commit message, const Reply<Record>& reply) {
  if (message.transaction.id.value.empty()) {
    fail(ErrorKind::InvalidInput, "A transaction needs an id that no other has had");
  }
  useStore(
      [transaction = std::move(message.transaction), term = term_,
       time = services_.runtime.clock().now()](MetadataStore& store) {
        auto record = store.commit(transaction, time, term);
        // They can be large, and whoever needs one asks for it.
        record.taskSpecs.clear();
        return record;
      },
      reply.unlessFailed([this, reply](Record record) {
        noteRecord(record);
        reply(std::move(record));
      }));
}

void Metadata::noteRecord(const Record& record) {
  if (record.position <= position_) {
    return;
  }
  const bool leavesGap = record.position.value != position_.value + 1;
  if (leavesGap) {
    recent_.clear();
  }
  position_ = record.position;
  if (leavesGap || std::ranges::any_of(record.settings, [](const auto& setting) {
        return setting.first.starts_with(kPolicySettings);
      })) {
    notePolicyChange();
  }
  recent_.push_back(record);
  services_.note(*this, eventsOf(record));
  while (recent_.size() > kRecentRecords ||
         (recent_.size() > 1 && lookupBytesIn(recent_) > kMaxLookupBytes)) {
    recent_.pop_front();
  }
  followers_.answerAll();
}

void Metadata::notePolicyChange() {
  policyPosition_ = position_;
  policyFollowers_.answerAll();
}

void Metadata::on(FollowPolicy message, const Reply<PolicyNews>& reply) {
  const auto send = [this, message, reply] {
    if (message.known >= policyPosition_) {
      reply(PolicyNews{*message.known});
      return;
    }
    readTables(
        [](const MetadataTables& tables) {
          return PolicyNews{tables.catalog().position, settingsBeginningWith(kPolicySettings, tables)};
        },
        reply);
  };
  message.known >= policyPosition_ ? policyFollowers_.hold(send) : send();
}

void Metadata::on(FollowCatalog message, const Reply<CatalogNews>& reply) {
  const auto send = [this, message, reply] { sendNews(message.known, reply); };
  message.known >= position_ ? followers_.hold(send) : send();
}

void Metadata::sendNews(std::optional<Position> known, const Reply<CatalogNews>& reply) {
  if (!known || known->value + recent_.size() < position_.value) {
    readTables([](const MetadataTables& tables) { return CatalogNews{true, {tables.catalog().snapshot()}}; },
               reply);
    return;
  }
  CatalogNews news;
  std::ranges::copy_if(recent_, std::back_inserter(news.records),
                       [&](const Record& record) { return record.position > *known; });
  reply(std::move(news));
}

void Metadata::on(GetTask message, const Reply<TaskEntry>& reply) {
  readTables([task = std::move(message.task)](
                 const MetadataTables& tables) { return foundTask(tables.findTask(task), task); },
             reply);
}

void Metadata::on(ListTasks message, const Reply<std::vector<ListedTask>>& reply) {
  readTables(
      [message](const MetadataTables& tables) {
        std::vector<ListedTask> listed;
        for (auto& task : tables.listTasks(message.since)) {
          task.rows.samples.clear();
          task.progress.log.clear();
          listed.push_back({std::move(task)});
        }
        return listed;
      },
      reply);
}

void Metadata::on(GetTaskSpec message, const Reply<std::string>& reply) {
  readTables([task = std::move(message.task)](
                 const MetadataTables& tables) { return foundTask(tables.findTaskSpec(task), task); },
             reply);
}

void Metadata::on(ListSupervisors /*message*/, const Reply<std::vector<SupervisorEntry>>& reply) {
  readTables([](const MetadataTables& tables) { return entriesOf(tables.catalog().supervisors); }, reply);
}

void Metadata::on(ReadSupervisor message, const Reply<SupervisorState>& reply) {
  readTables([id = std::move(message.supervisor)](
                 const MetadataTables& tables) { return tables.catalog().stateOf(id); },
             reply);
}

void Metadata::on(ListSupervisorHistory message, const Reply<std::vector<SupervisorVersion>>& reply) {
  readTables(
      [id = std::move(message.supervisor)](const MetadataTables& tables) { return tables.listHistory(id); },
      reply);
}

void Metadata::on(ListSettings message, const Reply<ListSettings::Answer>& reply) {
  readTables([prefix = std::move(message.prefix)](
                 const MetadataTables& tables) { return settingsBeginningWith(prefix, tables); },
             reply);
}

void Metadata::on(FindSegments message, const Reply<std::vector<SegmentEntry>>& reply) {
  const auto find = [message = std::move(message)](const MetadataTables& tables) {
    std::vector<SegmentEntry> found;
    for (const bool isUsed : {true, false}) {
      if (message.isUsed.value_or(isUsed) == isUsed) {
        std::ranges::move(message.filter.select(isUsed ? tables.catalog().segments : tables.catalog().unused),
                          std::back_inserter(found));
      }
    }
    return found;
  };
  readTables(find, reply);
}

void Metadata::on(ListLookups message, const Reply<Lookups>& reply) {
  readTables([message = std::move(message)](
                 const MetadataTables& tables) { return message.answerFrom(tables.catalog().lookups); },
             reply);
}

void Metadata::on(ReadDatasource message, const Reply<DatasourceContents>& reply) {
  readTables([datasource = std::move(message.datasource)](
                 const MetadataTables& tables) { return contentsOf(tables.catalog(), datasource); },
             reply);
}

void Metadata::on(CheckImport message, const Reply<Done>& reply) {
  const auto check = [message, time = services_.runtime.clock().now()](const MetadataTables& tables) {
    checkImportIsOpen(tables.catalog(), message.version, time);
    return Done{};
  };
  readTables(check, reply);
}

Status Metadata::status() const {
  return {{"position", std::to_string(position_.value)}, {"queuedCalls", std::to_string(calls_.size())}};
}

}  // namespace henge
