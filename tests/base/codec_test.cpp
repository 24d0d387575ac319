#include "base/codec.hpp"

#include <cmath>
#include <limits>
#include <set>

#include "base/granularity.hpp"
#include "tests/support/assertions.hpp"

namespace henge {
namespace {

struct FirstRelease {
  std::string name;
};
HENGE_FIELDS(FirstRelease, name)

struct SecondRelease {
  std::string name;
  std::int32_t replicas = 2;
};
HENGE_FIELDS(SecondRelease, name, replicas)

struct EveryKindOfField {
  bool flag = false;
  ErrorKind kind = ErrorKind::InvalidInput;
  Id<struct SampleTag, std::string> id;
  Millis wait{0};
  std::optional<Interval> interval;
  std::vector<Value> values;
  std::map<std::string, std::set<std::int32_t>> groups;

  friend bool operator==(const EveryKindOfField&, const EveryKindOfField&) = default;
};
HENGE_FIELDS(EveryKindOfField, flag, kind, id, wait, interval, values, groups)

EveryKindOfField filledFields() {
  return {.flag = true,
          .kind = ErrorKind::Corrupt,
          .id = {std::string("a\0b", 3)},
          .wait = -5s,
          .interval = kEternity,
          .values = {Value(), std::int64_t{-1}, 0.1, "text"},
          .groups = {{"none", {}}, {"some", {-300, 0, 300}}}};
}

template <class T>
T throughCodec(const T& value) {
  return codec::decode<T>(codec::encode(value));
}

TEMPLATE_TEST_CASE("The codec keeps the extremes of an integer", "", std::int8_t, std::int32_t, std::int64_t,
                   std::uint8_t, std::uint64_t) {
  using Limits = std::numeric_limits<TestType>;
  for (const auto value : {Limits::min(), TestType{0}, TestType{127}, Limits::max()}) {
    CHECK(throughCodec(value) == value);
  }
}

TEST_CASE("The codec keeps every bit of a double") {
  const double value = GENERATE(-0.0, 1e-310, HUGE_VAL, -HUGE_VAL, std::nan(""));
  CHECK(std::bit_cast<std::uint64_t>(throughCodec(value)) == std::bit_cast<std::uint64_t>(value));
}

TEST_CASE("The codec keeps every kind of field") {
  CHECK(throughCodec(filledFields()) == filledFields());
  CHECK(throughCodec(EveryKindOfField()) == EveryKindOfField());
  CHECK(throughCodec(Blob(std::string(300, 'x'))).bytes() == std::string(300, 'x'));
  const auto granularity = throughCodec(Granularity{Period{.weeks = 1}, fromMillis(5), "Asia/Tokyo"});
  CHECK(granularity.period == Period{.weeks = 1});
  CHECK(granularity.origin == fromMillis(5));
  CHECK(granularity.timeZone == "Asia/Tokyo");
}

TEST_CASE("The codec's bytes stay as stored records have them") {
  CHECK(codec::encode(SecondRelease{"ab", -65}) == std::string{2, 2, 'a', 'b', '\x81', 1});
  CHECK(checksum("") == 0x38D394C2);
}

TEST_CASE("A field added later reads as its default") {
  const auto read =
      codec::decode<std::vector<SecondRelease>>(codec::encode(std::vector<FirstRelease>{{"a"}, {"b"}}));
  REQUIRE(read.size() == 2);
  CHECK(read[0].replicas == 2);
  CHECK(read[1].name == "b");
}

TEST_CASE("Fields and alternatives from a newer release are refused") {
  CHECK_FAILS(codec::decode<FirstRelease>(codec::encode(SecondRelease())), Corrupt, "newer version");
  CHECK_FAILS(codec::decode<std::variant<std::monostate>>(codec::encode(Value(1.0))), Corrupt,
              "newer version");
}

TEST_CASE("Encoded data cut short anywhere is corrupt") {
  const auto bytes = codec::encode(filledFields());
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CHECK_FAILS(codec::decode<EveryKindOfField>(bytes.substr(0, size)), Corrupt, "ends before");
  }
}

TEST_CASE("A length beyond the data is corrupt and allocates nothing") {
  const auto length = codec::encode(std::uint64_t{1} << 60);
  CHECK_FAILS(codec::decode<std::string>(length), Corrupt, "ends before");
  CHECK_FAILS(codec::decode<std::vector<double>>(length), Corrupt, "ends before");
  CHECK_FAILS(codec::decode<std::uint64_t>(std::string(11, '\xFF')), Corrupt, "");
}

}  // namespace
}  // namespace henge
