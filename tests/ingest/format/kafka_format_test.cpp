#include "ingest/format/message_envelope.hpp"
#include "tests/ingest/format/reading.hpp"

namespace henge::test {
namespace {

using namespace std::string_view_literals;

const MessageEnvelope kEnvelope{.topic = "edits", .partition = 2, .offset = 7, .time = fromMillis(1000)};
const std::string kPlace = "kafka.timestamp=1000 kafka.topic=edits kafka.partition=2 kafka.offset=7";

Events readEnveloped(const std::string& members, const MessageEnvelope& envelope, const std::string& value) {
  FormatReading reading(R"("type": "kafka", "valueFormat": {"type": "json"})" + members, FormatUse::Messages);
  return withoutPlaces(reading.messages({envelope.bytes() + value, ""}));
}

TEST_CASE("each event of a Kafka message gets its time and place, and a tombstone gives none") {
  CHECK(withoutProblems(readEnveloped("", kEnvelope, R"({"a": 1} {"a": 2} {"a")")) ==
        Events{"a=1 " + kPlace, "a=2 " + kPlace, "bad"});
}

TEST_CASE("a value's own fields win over Kafka's unless they are null, and headers over the rest") {
  auto envelope = kEnvelope;
  envelope.headers = {{"h", "first"}, {"at", "header"}, {"h", "last"}, {"none", std::nullopt}};
  const std::string names = R"(, "headerFormat": {"type": "string"}, "headerColumnPrefix": "",
      "timestampColumnName": "at", "topicColumnName": "a", "partitionColumnName": "b", "offsetColumnName": "o")";
  CHECK(readEnveloped(names, envelope, R"({"a": "own", "b": null} {})") ==
        Events{"a=own b=2 h=last at=header o=7", "h=last at=header a=edits b=2 o=7"});
}

TEST_CASE("headers are decoded by their encoding") {
  const auto [encoding, bytes, text] = GENERATE(table<std::string, std::string_view, std::string>({
      {"UTF-8", "é", "é"},
      {"utf-8", "a\xFF", "a\uFFFD"},
      {"US-ASCII", "a\xE9", "a\uFFFD"},
      {"ISO-8859-1", "\xE9", "é"},
      {"UTF-16", "\0\xE9"sv, "é"},
      {"UTF-16", "\xFF\xFE\xE9\0"sv, "é"},
      {"UTF-16BE", "\0\xE9"sv, "é"},
      {"UTF-16LE", "\xE9\0"sv, "é"},
  }));
  auto envelope = kEnvelope;
  envelope.headers = {{"h", bytes}};
  CHECK(readEnveloped(R"(, "headerFormat": {"encoding": ")" + encoding + "\"}", envelope, "{}") ==
        Events{"kafka.header.h=" + text + " " + kPlace});
}

TEST_CASE("the key is the first field that its format gives") {
  const std::string tsv = R"({"type": "tsv", "findColumnsFromHeader": false, "columns": ["x"]})";
  const std::string json = R"({"type": "json"})";
  const auto [format, key, event] =
      GENERATE_COPY(table<std::string, std::optional<std::string_view>, std::string>({
          {tsv, "x", kPlace + " kafka.key=x"},
          {tsv, std::nullopt, kPlace},
          {tsv, "", kPlace},
          {R"re({"type": "regex", "pattern": "([\\s\\S]*)", "columns": ["x"]})re", "a\tb",
           kPlace + " kafka.key=a\tb"},
          {json, R"({"z": [1, 2], "a": 3} {"z": 4})", kPlace + " kafka.key=[1|2]"},
          {json, "plain", "bad"},
      }));
  auto envelope = kEnvelope;
  envelope.key = key;
  CHECK(withoutProblems(readEnveloped(R"(, "keyFormat": )" + format, envelope, "{}")) == Events{event});
}

TEST_CASE("a kafka format that cannot work is refused") {
  CHECK_FAILS(FormatReading(R"("type": "kafka", "valueFormat": {"type": "json"})"), InvalidInput,
              "only Kafka's");
  CHECK_FAILS(FormatReading(R"("type": "kafka")", FormatUse::Messages), InvalidInput,
              "valueFormat]: is required");
  CHECK_FAILS(readEnveloped(R"(, "headerFormat": {"encoding": "EBCDIC"})", kEnvelope, ""), InvalidInput,
              "[EBCDIC]");
  CHECK_FAILS(
      readEnveloped(R"(, "keyFormat": {"type": "kafka", "valueFormat": {"type": "json"}})", kEnvelope, ""),
      InvalidInput, "within another");
}

}  // namespace
}  // namespace henge::test
