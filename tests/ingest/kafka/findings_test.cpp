#include "ingest/kafka/findings.hpp"

#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

/// Two partitions of topic t, each with the offsets 5 to 8.
TopicSurvey twoPartitions() {
  return {"here", {{{"t", 0}, {{5}, {9}}}, {{"t", 1}, {{5}, {9}}}}};
}

Offsets bothAt(std::int64_t offset) {
  return {{{"t", 0}, {offset}}, {{"t", 1}, {offset}}};
}

Offsets startsOf(const KafkaSource& source, const StreamEntry& stream, std::uint32_t groups = 1) {
  return findNewPartitions(twoPartitions(), source, stream, groups).value().starts;
}

TEST_CASE("a new stream or topic starts where the spec says") {
  CHECK(startsOf({"t"}, {}) == bothAt(9));
  CHECK(startsOf({"t"}, {.key = {}, .subscriptions = {"old"}}) == bothAt(9));
  CHECK(startsOf({"t", {}, true}, {}) == bothAt(5));
}

TEST_CASE("a partition that joins a topic being read starts at its beginning") {
  const Offsets first{{{"t", 0}, {7}}};
  const Offsets second{{{"t", 1}, {5}}};
  CHECK(startsOf({"t"}, {.key = {}, .offsets = first, .subscriptions = {"t"}}) == second);
  CHECK(startsOf({"t"},
                 {.key = {}, .offsets = first, .clusters = {{"t", "here"}}, .subscriptions = {"/t.*/"}}) ==
        second);
  CHECK_FALSE(findNewPartitions(
      twoPartitions(), {"t"},
      {.key = {}, .offsets = bothAt(7), .clusters = {{"t", "here"}}, .subscriptions = {"t"}}, 1));
}

TEST_CASE("a topic that an earlier subscription would have read starts at its beginning") {
  const auto [earlier, start] = GENERATE(table<std::string, std::int64_t>({{"/t.*/", 5},
                                                                           {"/.*/ but /u/ but /v.*/", 5},
                                                                           {"/.*/ but /u/ but /t.*/", 9},
                                                                           {"/t.+/", 9},
                                                                           {"/(/ but /)/", 9}}));
  CAPTURE(earlier);
  CHECK(startsOf({"t"}, {.key = {}, .subscriptions = {"old", earlier}}) == bothAt(start));
}

TEST_CASE("a subscription's text stands for the topics of its source") {
  const auto source = readKafkaSource(JsonDocument(R"({"topicPattern": "[a/]+", "excludedTopicPatterns":
      ["aa", "a{4}"], "consumerProperties": {"bootstrap.servers": "b:9092"}})")
                                          .root());
  const Subscriptions subscriptions({source.subscription(), "t.u"});
  for (const auto* topic : {"a", "aaa", "t.u"}) {
    CHECK(subscriptions.wouldRead(topic));
  }
  for (const auto* topic : {"aa", "aaaa", "t-u"}) {
    CHECK_FALSE(subscriptions.wouldRead(topic));
  }
}

TEST_CASE("each partition is found by one group") {
  auto starts = startsOf({"t"}, {}, 2);
  CHECK(starts.size() == 1);
  starts.merge(startsOf({"t"}, {.key = {"", {}, 1}}, 2));
  CHECK(starts == bothAt(9));
}

TEST_CASE("a start at the end waits until every end is known") {
  auto survey = twoPartitions();
  survey.unreachable[{"t", 2}] = "It has no leader";
  CHECK_FALSE(findNewPartitions(survey, {"t"}, {}, 1));
  for (const std::uint32_t group : {0U, 1U}) {
    CHECK_FALSE(findNewPartitions(survey, {"t"}, {.key = {"", {}, group}}, 2));
  }
  CHECK(findNewPartitions(survey, {"t", {}, true}, {}, 1).value().starts == bothAt(5));
  CHECK(findEnds(survey, bothAt(0)) == bothAt(9));
  CHECK_FALSE(findEnds(survey, {{{"t", 2}, {0}}}));
}

TEST_CASE("offsets of another cluster matter only for the topics that are read") {
  const KafkaSource source{"t", {{"bootstrap.servers", "b"}}};
  CHECK_NOTHROW(checkSameCluster(twoPartitions(), source, {.key = {}, .clusters = {{"old", "there"}}}));
  const StreamEntry moved{.key = {}, .clusters = {{"t", "there"}}};
  CHECK_FAILS(checkSameCluster({"here"}, source, moved), Conflict,
              "cluster [there], but [b] is cluster [here]");
}

}  // namespace
}  // namespace henge::test
