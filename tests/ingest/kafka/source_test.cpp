#include "ingest/kafka/source.hpp"

#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

KafkaSource sourceWith(const std::string& members) {
  const JsonDocument document(R"({"consumerProperties": {"bootstrap.servers": "b"}, )" + members + "}");
  return readKafkaSource(document.root());
}

TEST_CASE("a pattern matches whole names, less the excluded ones and Kafka's own") {
  const auto source = sourceWith(R"("topicPattern": "web-.*|app", "excludedTopicPatterns": ["web-test.*"])");
  CHECK(source.reads("web-eu"));
  CHECK(source.reads("app"));
  for (const auto* other : {"my-web-eu", "apps", "web-test-1", "web-a b"}) {
    CHECK_FALSE(source.reads(other));
  }
  const auto all = sourceWith(R"("topicPattern": ".*")");
  CHECK(all.reads("_own"));
  CHECK_FALSE(all.reads("__consumer_offsets"));
  CHECK_FALSE(all.reads(""));
}

TEST_CASE("a topic's name is no pattern") {
  const auto source = sourceWith(R"("topic": "a.b")");
  CHECK(source.reads("a.b"));
  CHECK_FALSE(source.reads("a-b"));
  CHECK(source.subscription() != sourceWith(R"("topicPattern": "a.b")").subscription());
}

TEST_CASE("a pattern that cannot be used is refused by its field") {
  CHECK_FAILS(sourceWith(R"("topicPattern": "a[")"), InvalidInput, "topicPattern]");
  CHECK_FAILS(sourceWith(R"("topicPattern": "")"), InvalidInput, "topicPattern]: cannot be empty");
  CHECK_FAILS(sourceWith(R"("topicPattern": "a", "excludedTopicPatterns": ["*"])"), InvalidInput,
              "excludedTopicPatterns");
}

}  // namespace
}  // namespace henge::test
