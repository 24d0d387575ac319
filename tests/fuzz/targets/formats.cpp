// Files and messages. An input's first line picks one of the formats here, or is a path for a flattenSpec.
#include <fmt/format.h>

#include "base/codec.hpp"
#include "base/json_writer.hpp"
#include "ingest/parse/row_builder.hpp"
#include "ingest/post/posted_events.hpp"
#include "ingest/sample/format_guess.hpp"
#include "tests/fuzz/targets/targets.hpp"
#include "tests/ingest/format/reading.hpp"

namespace henge::fuzz {
namespace {

using Formats = std::map<std::string_view, std::string_view>;

std::string_view formatNamed(const Formats& formats, std::string_view name) {
  const auto found = formats.find(name);
  if (found == formats.end()) {
    fail(ErrorKind::InvalidInput, "There is no such format");
  }
  return found->second;
}

/// As a message, into columns of every type.
void buildRows(std::string_view members, std::string_view bytes) {
  const auto format =
      readInputFormat(JsonDocument(fmt::format("{{{}}}", members)).root(), FormatUse::Messages);
  const auto& schema = sampleSpec().schema;
  RowBuilder rows(schema, [](const Table& table) { codec::decode<Table>(codec::encode(table)); });
  const auto padded = std::string(bytes).append(kInputPadding, '"');
  format->readMessages(rows, formatContextOf(schema, briefWork()))({padded.data(), bytes.size()}, {"offset"});
  rows.finish();
}

bool hasBadRow(std::string_view events) {
  return events.find(": bad: ") != std::string_view::npos;
}

void readAs(std::string_view members, std::string_view bytes) {
  test::FormatReading reading(members);
  succeeds([&] { buildRows(members, bytes); });
  const auto eventsIn = [&](std::size_t blockBytes) {
    std::string events = "refused";
    succeeds([&] { events = fmt::to_string(fmt::join(reading.blocks(bytes, blockBytes), "\n")); });
    // The quote that causes this warning may lie in the next block. The cells are the same.
    for (std::size_t at = 0;
         (at = events.find(" (A quote that is closed on a later", at)) != std::string::npos;) {
      events.erase(at, events.find(')', at) + 1 - at);
    }
    return events;
  };
  const auto whole = eventsIn(kMiB);
  for (const std::size_t blockBytes : {std::size_t{1}, 2 + (checksum(bytes) % (bytes.size() + 1))}) {
    const auto cut = eventsIn(blockBytes);
    // A broken JSON object that spans lines may count as one bad row or as several.
    if (!members.starts_with(R"("type": "json")") || !hasBadRow(whole) || !hasBadRow(cut)) {
      expectSame(whole, cut, "It does not matter where blocks end");
    }
  }
  if (whole == "refused") {
    fail(ErrorKind::InvalidInput, "The file was refused");
  }
}

void runDelimited(std::string_view input) {
  static const Formats kFormats{
      {"csv", R"("type": "csv", "findColumnsFromHeader": true)"},
      {"tsv", R"("type": "tsv", "findColumnsFromHeader": true, "listDelimiter": ",")"},
      {"listed",
       R"("type": "csv", "columns": ["t", "a", "b"], "nullValues": ["NA"], "tryParseNumbers": true)"},
      {"bars", R"("type": "tsv", "columns": ["t", "a", "b"], "delimiter": "||", "skipHeaderRows": 1)"},
      {"commas",
       R"("type": "csv", "findColumnsFromHeader": true, "delimiter": ";", "decimalSeparator": ",")"},
      {"western", R"("type": "csv", "findColumnsFromHeader": true, "encoding": "windows-1252")"}};
  const auto name = takeHead(input);
  if (name == "guess") {
    Ambiguities ambiguities;
    test::TextStream stream(input);
    guessFormatOfFile(stream, "input", {}, ambiguities);
  } else {
    readAs(formatNamed(kFormats, name), input);
  }
}

void runEvents(std::string_view input) {
  static const Formats kFormats{
      {"json", R"("type": "json")"},
      {"wrapped", R"("type": "json", "eventsAt": "hits.hits")"},
      {"relaxed", R"("type": "json", "featureSpec": {"ALLOW_COMMENTS": true, "ALLOW_SINGLE_QUOTES": true,
          "ALLOW_UNQUOTED_FIELD_NAMES": true, "ALLOW_NON_NUMERIC_NUMBERS": true, "ALLOW_TRAILING_COMMA": true})"},
      {"regex", R"re("type": "regex", "pattern": "(\\S+) (\\w+)?,(.*)", "columns": ["t", "a", "b"])re"},
      {"avro", R"("type": "avro_ocf", "timesAsText": true)"}};
  const auto name = takeHead(input);
  if (name == "post") {
    splitByDatasource(readPostedEvents({std::string(input), "application/json"}));
  } else if (kFormats.contains(name)) {
    readAs(kFormats.at(name), input);
  } else {
    readAs(fmt::format(
               R"("type": "json", "flattenSpec": {{"fields": [{{"name": "a", "type": "{}", "expr": {}}}]}})",
               name.starts_with('$') ? "path" : "jq", JsonWriter().text(name).take()),
           input);
  }
}

/// A container of one block, written by hand since libavro writes no logical types.
std::string avroOf(std::string_view type, std::string_view value) {
  const auto sized = [](std::string_view text) { return codec::encode(std::ssize(text)).append(text); };
  const auto schema = fmt::format(
      R"({{"type":"record","name":"R","fields":[{{"name":"t","type":"long"}},{{"name":"a","type":{}}}]}})",
      type);
  const std::string marker(16, 'm');
  return "avro\nObj\x01\x04" + sized("avro.schema") + sized(schema) + sized("avro.codec") + sized("null") +
         '\0' + marker + '\x02' + sized("\x02" + std::string(value)) + marker;
}

Inputs avroFiles() {
  using namespace std::string_view_literals;
  return {
      avroOf(R"({"type":"array","items":["null","string"]})", "\x04\x00\x02\x02x\x00"sv),
      avroOf(R"({"type":"map","values":"double"})", "\x02\x02k12345678\x00"sv),
      avroOf(R"(["null","R"])", "\x02\x02\x00"sv),
      avroOf(R"({"type":"enum","name":"E","symbols":["x","y"]})", "\x02"),
      avroOf(R"({"type":"fixed","name":"F","size":2,"logicalType":"decimal","precision":4,"scale":2})", "12"),
      avroOf(R"({"type":"bytes","logicalType":"decimal","precision":4,"scale":2})", "\x02z"),
      avroOf(R"({"type":"long","logicalType":"timestamp-micros"})", "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x7F"),
      avroOf(R"({"type":"int","logicalType":"date"})", "\xFF\xFF\x7F"),
      avroOf(R"({"type":"int","logicalType":"time-millis"})", "\xFE\x7F")};
}

}  // namespace

Target delimitedTarget() {
  return {"delimited", Target::Form::Text, runDelimited};
}

Target eventsTarget() {
  return {"events", Target::Form::Text, runEvents, avroFiles};
}

}  // namespace henge::fuzz
