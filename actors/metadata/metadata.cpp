#include "actors/metadata/metadata.hpp"

namespace henge {
namespace {

constexpr std::size_t kRecentRecords = 256;
constexpr std::size_t kMaxQueuedCalls = 10'000;

template <class T>
T foundTask(std::optional<T> found, const TaskId& task) {
  if (!found) {
    fail(ErrorKind::NotFound, "There is no task [{}]", excerpt(task.value));
  }
  return std::move(*found);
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

Metadata::Metadata(const Services& services, std::shared_ptr<MetadataStore> store)
    : services_(services), store_(std::move(store)), position_(store_->catalog().position) {}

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
          calls_.pop_front();
          if (!calls_.empty()) {
            calls_.front()();
          }
          then(std::move(result));
        });
  });
  if (calls_.size() == 1) {
    calls_.front()();
  }
}

void Metadata::on(Commit message, const Reply<Record>& reply) {
  useStore(
      [transaction = std::move(message.transaction),
       time = services_.runtime.clock().now()](MetadataStore& store) {
        auto record = store.commit(transaction, time);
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
  if (record.position.value != position_.value + 1) {
    recent_.clear();
  }
  position_ = record.position;
  recent_.push_back(record);
  while (recent_.size() > kRecentRecords ||
         (recent_.size() > 1 && lookupBytesIn(recent_) > kMaxLookupBytes)) {
    recent_.pop_front();
  }
  followers_.answerAll();
}

void Metadata::on(FollowCatalog message, const Reply<CatalogNews>& reply) {
  const auto send = [this, message, reply] { sendNews(message.known, reply); };
  message.known >= position_ ? followers_.hold(send) : send();
}

void Metadata::sendNews(std::optional<Position> known, const Reply<CatalogNews>& reply) {
  if (!known || known->value + recent_.size() < position_.value) {
    useStore([](MetadataStore& store) { return CatalogNews{true, {store.catalog().snapshot()}}; }, reply);
    return;
  }
  CatalogNews news;
  std::ranges::copy_if(recent_, std::back_inserter(news.records),
                       [&](const Record& record) { return record.position > *known; });
  reply(std::move(news));
}

void Metadata::on(GetTask message, const Reply<TaskEntry>& reply) {
  useStore([task = std::move(message.task)](
               MetadataStore& store) { return foundTask(store.findTask(task), task); },
           reply);
}

void Metadata::on(ListTasks message, const Reply<std::vector<ListedTask>>& reply) {
  useStore(
      [message](MetadataStore& store) {
        std::vector<ListedTask> listed;
        for (auto& task : store.listTasks(message.since)) {
          task.rows.samples.clear();
          task.progress.log.clear();
          listed.push_back({std::move(task)});
        }
        return listed;
      },
      reply);
}

void Metadata::on(GetTaskSpec message, const Reply<std::string>& reply) {
  useStore([task = std::move(message.task)](
               MetadataStore& store) { return foundTask(store.findTaskSpec(task), task); },
           reply);
}

void Metadata::on(ListSupervisors /*message*/, const Reply<std::vector<SupervisorEntry>>& reply) {
  useStore([](MetadataStore& store) { return entriesOf(store.catalog().supervisors); }, reply);
}

void Metadata::on(ReadSupervisor message, const Reply<SupervisorState>& reply) {
  useStore([id = std::move(message.supervisor)](MetadataStore& store) { return store.catalog().stateOf(id); },
           reply);
}

void Metadata::on(ListSupervisorHistory message, const Reply<std::vector<SupervisorVersion>>& reply) {
  useStore([id = std::move(message.supervisor)](MetadataStore& store) { return store.listHistory(id); },
           reply);
}

void Metadata::on(ListSettings message, const Reply<ListSettings::Answer>& reply) {
  const auto list = [prefix = std::move(message.prefix)](MetadataStore& store) {
    auto settings = store.catalog().settings;
    std::erase_if(settings, [&](const auto& setting) { return !setting.first.starts_with(prefix); });
    return settings;
  };
  useStore(list, reply);
}

void Metadata::on(FindSegments message, const Reply<std::vector<SegmentEntry>>& reply) {
  const auto find = [message = std::move(message)](MetadataStore& store) {
    std::vector<SegmentEntry> found;
    for (const bool isUsed : {true, false}) {
      if (message.isUsed.value_or(isUsed) == isUsed) {
        std::ranges::move(message.filter.select(isUsed ? store.catalog().segments : store.catalog().unused),
                          std::back_inserter(found));
      }
    }
    return found;
  };
  useStore(find, reply);
}

void Metadata::on(ListLookups message, const Reply<Lookups>& reply) {
  useStore([message = std::move(message)](
               MetadataStore& store) { return message.answerFrom(store.catalog().lookups); },
           reply);
}

Status Metadata::status() const {
  return {{"position", std::to_string(position_.value)}, {"queuedCalls", std::to_string(calls_.size())}};
}

}  // namespace henge
