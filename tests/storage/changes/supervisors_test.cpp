#include "tests/storage/changes/supervised.hpp"

namespace henge::test {
namespace {

struct ReadingATopic : Supervised {
  ReadingATopic() {
    post(StreamKind::Kafka);
    commit(AddPartitions{keyOf(0), lead(0), offsetsOf({10, 20, 30}), {{"topic", "cluster"}}, "topic"});
  }

  [[nodiscard]] bool isArranged() const { return !needsArranging(supervisor(), state().streams); }

  void arrange() {
    REQUIRE(!isArranged());
    commit(ArrangeStreams{id, supervisor().revision});
    REQUIRE(isArranged());
  }
};

TEST_CASE_METHOD(Supervised, "only a real change makes a new revision, and a line of history") {
  post(StreamKind::Kafka);
  const auto first = supervisor();
  CHECK(commit(PutSupervisor{first}).history.empty());
  CHECK(commit(SetSuspended{id, false}).history.empty());
  CHECK(supervisor().revision == first.revision);
  CHECK(commit(SetSuspended{id, true}).history.size() == 1);
  CHECK(supervisor().revision > first.revision);
  CHECK(!commit(EndSupervisor{id}).history.at(0).supervisor);
  CHECK_FAILS(commit(SetSuspended{id, false}), NotFound, "no supervisor [edits]");
}

TEST_CASE_METHOD(Supervised, "a datasource has at most one supervisor for pushes") {
  post(StreamKind::Push);
  const StreamKey other{"wiki", {"other"}};
  CHECK_FAILS(commit(PutSupervisor{{other, "spec", StreamKind::Push}}), Conflict, "[edits] takes the pushes");
  CHECK_NOTHROW(commit(PutSupervisor{{other, "spec", StreamKind::Kafka}}));
}

TEST_CASE_METHOD(ReadingATopic,
                 "another taskCount deals each offset to one group, and fences the old peons") {
  CHECK(isArranged());
  for (const auto groups : {2U, 5U, 1U}) {
    const auto old = stream(0).epoch;
    post(StreamKind::Kafka, groups);
    arrange();
    Offsets all;
    for (const auto& entry : state().streams) {
      CHECK(entry.epoch > old);
      CHECK(entry.subscriptions.contains("topic") == (entry.key.group < groups));
      for (const auto& [partition, offset] : entry.offsets) {
        CHECK(groupOf(partition, groups) == entry.key.group);
        all.emplace(partition, offset);
      }
    }
    CHECK(all == offsetsOf({10, 20, 30}));
  }
}

TEST_CASE_METHOD(ReadingATopic,
                 "resets add up, outlast a new spec, and move nothing until they are carried out") {
  commit(ResetStreams{id, {false, offsetsOf({1, 2})}});
  commit(ResetStreams{id, {false, offsetsOf({5})}});
  const auto outdated = supervisor().revision;
  commit(PutSupervisor{{keyOf(0), "another spec"}});
  CHECK(stream(0).offsets == offsetsOf({10, 20, 30}));
  CHECK_FAILS(commit(ArrangeStreams{id, outdated}), Conflict, "has changed");
  arrange();
  CHECK(stream(0).offsets == offsetsOf({5, 2, 30}));
}

TEST_CASE_METHOD(ReadingATopic, "a reset of all makes the stream begin as a new one") {
  commit(ResetStreams{id, {true}});
  arrange();
  CHECK(stream(0).offsets.empty());
  CHECK(stream(0).clusters.empty());
  CHECK(stream(0).subscriptions.empty());
}

TEST_CASE_METHOD(Supervised, "a reset gives up pushes only if none of their disks is at hand") {
  post(StreamKind::Push);
  const auto epoch = lead(0);
  listLogOn({{"a"}, {"b"}});
  CHECK_FAILS(commit(ResetStreams{id, {false, offsetsOf({1})}}), InvalidInput, "no offsets to set");
  CHECK_FAILS(commit(ArrangeStreams{id, supervisor().revision}), Conflict, "has changed");
  if (GENERATE(false, true)) {
    commit(EndSupervisor{id});
  }
  commit(ResetStreams{id, {true}, {{"b"}, {"c"}}});
  CHECK(stream(0).log.has_value());
  CHECK(stream(0).epoch == epoch);
  commit(ResetStreams{id, {true}, {{"c"}}});
  CHECK(!stream(0).log);
  CHECK(stream(0).epoch > epoch);
}

}  // namespace
}  // namespace henge::test
