#include <fstream>
#include <sstream>

#include <avro.h>

#include "ingest/format/avro/logical_type.hpp"
#include "tests/ingest/format/reading.hpp"
#include "tests/support/temporary_folder.hpp"

namespace henge::test {
namespace {

constexpr std::string_view kVisitSchema = R"({"type": "record", "name": "Visit", "fields": [
    {"name": "t", "type": "long"}, {"name": "tags", "type": {"type": "array", "items": "string"}}]})";

/// Three records, in a block each, from libavro's writer.
std::string containerOfVisits(const char* codec) {
  const TemporaryFolder folder;
  const auto path = folder.path() / "visits.avro";
  avro_schema_t schema = nullptr;
  avro_file_writer_t writer = nullptr;
  REQUIRE(avro_schema_from_json_length(kVisitSchema.data(), kVisitSchema.size(), &schema) == 0);
  REQUIRE(avro_file_writer_create_with_codec(path.c_str(), schema, &writer, codec, 0) == 0);
  auto* type = avro_generic_class_from_schema(schema);
  for (const std::int64_t time : {1, -300, 70'000}) {
    avro_value_t record{};
    avro_value_t field{};
    avro_value_t tag{};
    avro_generic_value_new(type, &record);
    avro_value_get_by_index(&record, 0, &field, nullptr);
    avro_value_set_long(&field, time);
    avro_value_get_by_index(&record, 1, &field, nullptr);
    avro_value_append(&field, &tag, nullptr);
    avro_value_set_string(&tag, "é");
    REQUIRE(avro_file_writer_append_value(writer, &record) == 0);
    avro_file_writer_flush(writer);
    avro_value_decref(&record);
  }
  avro_file_writer_close(writer);
  avro_value_iface_decref(type);
  avro_schema_decref(schema);
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

const Events kVisits{"1: t=1 tags=[é]", "2: t=-300 tags=[é]", "3: t=70000 tags=[é]"};

FormatReading avroContainers(std::string_view more = "") {
  return FormatReading(fmt::format(R"("type": "avro_ocf" {})", more));
}

TEST_CASE("An Avro container reads alike as a file and as a message") {
  const auto file = containerOfVisits(GENERATE("null", "deflate", "snappy"));
  CHECK(avroContainers().file(file) == kVisits);
  CHECK(withoutPlaces(avroContainers().messages({file})) == withoutPlaces(kVisits));
  CHECK(withoutProblems(avroContainers().messages({"{}", file.substr(0, 20)})) == Events{"0: bad", "1: bad"});
}

TEST_CASE("An Avro file that is cut anywhere but between blocks fails") {
  const auto file = containerOfVisits("deflate");
  const auto marker = file.substr(file.size() - 16);
  auto reading = avroContainers();
  for (std::size_t size = 4; size < file.size(); ++size) {
    if (const auto start = file.substr(0, size); !start.ends_with(marker)) {
      CHECK_FAILS(reading.blocks(start, kMiB), InvalidInput, "Cannot read [input] as Avro. It is cut short");
    }
  }
}

TEST_CASE("Damage to any byte of an Avro file is bad input at worst") {
  const auto file = containerOfVisits(GENERATE("null", "deflate", "snappy"));
  auto reading = avroContainers();
  for (std::size_t at = 0; at < file.size(); ++at) {
    for (const char byte : {'\0', '\x7F', '\xFF'}) {
      auto damaged = file;
      damaged[at] = byte;
      auto events = attempt([&] { return reading.blocks(damaged, kMiB); });
      CAPTURE(at, events.ok() ? "" : events.error().what());
      CHECK((events.ok() ? events.value().size() == 3 : events.error().kind() == ErrorKind::InvalidInput));
    }
  }
}

TEST_CASE("A reader's schema renames, widens, drops and adds fields") {
  const auto read = [](std::string_view fields) {
    return avroContainers(
               fmt::format(R"(, "schema": {{"type": "record", "name": "R", "fields": [{}]}})", fields))
        .blocks(containerOfVisits("null"), kMiB)
        .at(0);
  };
  CHECK(read(R"({"name": "time", "aliases": ["t"], "type": ["null", "double"]},
                {"name": "on", "type": "boolean", "default": true},
                {"name": "unset", "type": ["null", "int"], "default": null})") == "1: time=1.0 on=true");
  CHECK_FAILS(read(R"({"name": "t", "type": "int"})"), InvalidInput, "Field [t]: The data has [long]");
  CHECK_FAILS(read(R"({"name": "new", "type": "int"})"), InvalidInput, "no field [new]");
  CHECK_FAILS(read(R"({"name": "t", "type": "lung"})"), InvalidInput, "The Avro schema is not valid");
}

TEST_CASE("An Avro date is the time only as text") {
  const auto sized = [](std::string_view text) {
    REQUIRE(text.size() < 8192);
    const auto length = 2 * text.size();
    return std::string{static_cast<char>(0x80 | (length & 0x7F)), static_cast<char>(length >> 7)}.append(
        text);
  };
  // By hand, since libavro writes no logical types. The one record takes the union's second branch and day 1.
  const std::string marker(16, 'm');
  const auto file = "Obj\x01\x02" + sized("avro.schema") +
                    sized(R"({"type": "record", "name": "R", "fields": [
      {"name": "t", "type": ["null", {"type": "int", "logicalType": "date"}]}]})") +
                    '\0' + marker + "\x02\x04\x02\x02" + marker;
  CHECK_FAILS(avroContainers().file(file), InvalidInput,
              "[t] is a date, which Avro counts in days; set timesAsText");
  CHECK_THAT(avroContainers().messages({file}).at(0), Catch::Contains("set timesAsText"));
  CHECK(avroContainers(R"(, "timesAsText": true)").file(file) == Events{"1: t=1970-01-02"});
}

TEST_CASE("A decimal keeps every digit") {
  CHECK(avro::textOfDecimal("\x04\xD2", 2) == "12.34");
  CHECK(avro::textOfDecimal("\xFB", 3) == "-0.005");
  CHECK(avro::textOfDecimal("", 0) == "0");
  CHECK(avro::textOfDecimal("\x01" + std::string(8, '\0'), 0) == "18446744073709551616");
  CHECK_FAILS(avro::textOfDecimal(std::string(65, 'x'), 0), InvalidInput, "limit of 64 bytes");
}

TEST_CASE("Avro's times are spelled as ISO 8601, also before 1970") {
  using enum avro::LogicalType::Meaning;
  CHECK(avro::textOfTime(-1, {Date, 0}) == "1969-12-31");
  CHECK(avro::textOfTime(-1, {Instant, 6}) == "1969-12-31T23:59:59.999999Z");
  CHECK(avro::textOfTime(1, {LocalTime, 9}) == "1970-01-01T00:00:00.000000001");
  CHECK(avro::textOfTime(3'723'004, {TimeOfDay, 3}) == "01:02:03.004");
  CHECK_FALSE(avro::textOfTime(INT64_MIN, {Date, 0}));
  CHECK_FALSE(avro::textOfTime(5, {}));
}

}  // namespace
}  // namespace henge::test
