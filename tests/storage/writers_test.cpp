// Several coordinators on one deep storage, each frozen or failing at any call to it.
#include <random>

#include "base/log.hpp"
#include "tests/storage/stores.hpp"

namespace henge::test {
namespace {

/// Calls `around` before and after each call, and notes the first record ever created at each position.
class WatchedStorage final : public DeepStorage {
 public:
  bool create(const std::string& key, std::string_view bytes) override {
    return watched([&] {
      const bool isCreated = inner_->create(key, bytes);
      if (isCreated && key.starts_with("journal/")) {
        auto entry = readJournal(*inner_, positionInKey(key).value()).value();
        const auto [first, isNew] = history.try_emplace(entry.record.position, entry);
        strays += first->second.writer != entry.writer ? 1 : 0;
      }
      return isCreated;
    });
  }
  std::optional<Blob> read(const std::string& key) override {
    return watched([&] { return inner_->read(key); });
  }
  std::vector<std::string> list(const std::string& folder) override {
    return watched([&] { return inner_->list(folder); });
  }
  void remove(const std::string& key) override {
    watched([&] { return attempt([&] { inner_->remove(key); }).value(); });
  }
  void clear(const std::string& folder, const std::set<std::string>& kept) override {
    watched([&] { return attempt([&] { inner_->clear(folder, kept); }).value(); });
  }
  [[nodiscard]] std::string location() const override { return inner_->location(); }

  std::function<void()> around = [] {};
  std::map<Position, JournalEntry> history;
  std::size_t strays = 0;
  std::size_t calls = 0;

 private:
  template <class Call>
  std::invoke_result_t<Call> watched(const Call& call) {
    ++calls;
    around();
    auto answer = call();
    around();
    return answer;
  }

  MemoryFileSystem files_;
  std::unique_ptr<DeepStorage> inner_ = openFolderStorage(files_, "/deep");
};

class Contest {
 public:
  explicit Contest(std::uint64_t seed) : random_(seed), rivals_(2 + (seed % 2)) {
    for (auto& rival : rivals_) {
      rival.store = open();
    }
    storage_.around = [this] { disturb(); };
  }

  /// By any rival that is not in the middle of a call.
  void step() {
    auto& rival = rivals_[draw(rivals_.size())];
    if (std::exchange(rival.isBusy, true)) {
      return;
    }
    const auto done = attempt([&] { act(rival); });
    if (!done.ok() && done.error().kind() != ErrorKind::Unavailable) {
      faults_.emplace_back(done.error().what());
    }
    rival.isBusy = false;
    auto catalog = rival.store->catalog();
    seen_.emplace(catalog.position, codec::encode(catalog.snapshot()));
  }

  void checkAgainstHistory() {
    storage_.around = [] {};
    CHECK(faults_ == std::vector<std::string>());
    Catalog model;
    std::map<Position, std::string> states{{{}, codec::encode(model.snapshot())}};
    std::set<TransactionId> applied;
    std::uint64_t leader = 0;
    for (const auto& [position, entry] : storage_.history) {
      REQUIRE(position == following(model.position));
      REQUIRE(applied.insert(entry.transaction).second);
      leader = entry.transaction.value.starts_with("term-") ? entry.writer : leader;
      REQUIRE(entry.writer == leader);
      model.apply(entry.record);
      states.emplace(position, codec::encode(model.snapshot()));
    }
    for (const auto& [id, record] : acknowledged_) {
      REQUIRE(storage_.history.at(record.position).transaction == id);
      REQUIRE(codec::encode(storage_.history.at(record.position).record) == codec::encode(record));
    }
    for (const auto& [position, state] : seen_) {
      REQUIRE(states.at(position) == state);
    }
    CHECK(codec::encode(open()->catalog().snapshot()) == states.rbegin()->second);
    CHECK(acknowledged_.size() > 20);
  }

  [[nodiscard]] std::size_t strays() const { return storage_.strays; }

 private:
  struct Rival {
    std::unique_ptr<MetadataStore> store{};
    std::optional<Position> term{};
    bool isBusy = false;
  };

  std::uint64_t draw(std::uint64_t below) { return random_() % below; }

  std::unique_ptr<MetadataStore> open() {
    const auto writer = ++writers_;
    return std::make_unique<MetadataStore>(folder_.path() / std::to_string(writer), storage_, writer,
                                           MetadataLimits{.checkpointRecords = 2, .replies = 1000});
  }

  /// The others get a step, or enough for several trims, or the call fails.
  void disturb() {
    const auto chance = draw(100);
    for (int steps = chance == 0 ? 30 : int{chance < 6}; steps > 0; --steps) {
      step();
    }
    if (chance == 99) {
      fail(ErrorKind::Unavailable, "The connection broke");
    }
  }

  void act(Rival& rival) {
    auto& store = *rival.store;
    if (!rival.term || !store.leads(*rival.term)) {
      if (draw(4) == 0) {
        rival.term = store.takeOver(++writers_, kNow);
      } else if (draw(3) == 0) {
        store.catchUp();
      }
    } else if (store.isCheckpointDue() && draw(2) == 0) {
      store.checkpoint({}, *rival.term);
    } else if (draw(10) == 0) {
      store.confirmTerm(*rival.term);
    } else {
      // Some are sent again, to whoever leads then.
      const TransactionId id{std::to_string(++sent_ - draw(4))};
      const PutSettings change{{{std::to_string(draw(50)), id.value}}};
      auto record = store.commit({id, change}, kNow, *rival.term);
      acknowledged_.emplace_back(id, std::move(record));
    }
  }

  std::mt19937_64 random_;
  TemporaryFolder folder_;
  WatchedStorage storage_;
  std::vector<Rival> rivals_;
  std::uint64_t writers_ = 0;
  std::uint64_t sent_ = 10;
  std::vector<std::pair<TransactionId, Record>> acknowledged_;
  std::set<std::pair<Position, std::string>> seen_;
  std::vector<std::string> faults_;
};

TEST_CASE("rival writers agree on one history, in which each transaction applies at most once") {
  log::setLevel(log::Level::Error);
  std::size_t strays = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    Contest contest(seed);
    for (int steps = 0; steps < 250; ++steps) {
      contest.step();
    }
    contest.checkAgainstHistory();
    strays += contest.strays();
  }
  CHECK(strays > 20);
}

TEST_CASE("a commit, a look and a start each take few calls to deep storage") {
  const TemporaryFolder folder;
  WatchedStorage storage;
  const auto callsSince = [&] { return std::exchange(storage.calls, 0); };
  {
    MetadataStore store(folder.path(), storage, 1);
    callsSince();
    Stores::submit(store, "a");
    CHECK(callsSince() == 2);
    store.confirmTerm({});
    CHECK(callsSince() == 2);
    store.catchUp();
    CHECK(callsSince() == 2);
  }
  const MetadataStore store(folder.path(), storage, 2);
  CHECK(callsSince() == 5);
}

TEST_CASE("a checkpoint is of one position, though commits go on while it is written") {
  const TemporaryFolder folder;
  WatchedStorage storage;
  MetadataStore store(folder.path() / "first", storage, 1, {.pieceBytes = 100});
  commitHistory(store);
  const auto before = everythingIn(store);
  bool isCommitting = false;
  storage.around = [&] {
    if (!std::exchange(isCommitting, true)) {
      Stores::submit(store, std::to_string(store.position().value));
      isCommitting = false;
    }
  };
  store.checkpoint({});
  storage.around = [] {};
  CHECK(store.position().value > 30);
  storage.clear("journal", {});
  CHECK(everythingIn(MetadataStore(folder.path() / "empty", storage, 2)) == before);
}

TEST_CASE("a restore that deep storage interrupts at any call is made again") {
  const TemporaryFolder folder;
  WatchedStorage storage;
  MetadataStore store(folder.path() / "first", storage, 1, {.pieceBytes = 1000});
  commitHistory(store);
  store.checkpoint({});
  bool interrupted = true;
  for (std::size_t calls = 1; interrupted; ++calls) {
    const auto open = [&] { return everythingIn({folder.path() / std::to_string(calls), storage, 2}); };
    storage.around = [&, last = storage.calls + calls] {
      if (storage.calls == last) {
        fail(ErrorKind::Unavailable, "The connection broke");
      }
    };
    interrupted = !attempt(open).ok();
    storage.around = [] {};
    CHECK(open() == everythingIn(store));
  }
}

}  // namespace
}  // namespace henge::test
