#include "base/array.hpp"

#include <cmath>

#include "tests/support/assertions.hpp"

namespace henge::test {

TEST_CASE("Arrays read back as they were, and their bytes sort as their elements do") {
  using namespace std::string_literals;
  using Arrays = std::vector<std::vector<Value>>;
  const Value null;
  const std::vector<std::pair<ValueType, Arrays>> ascending{
      {ValueType::Long,
       {{}, {null}, {null, 0L}, {INT64_MIN}, {-1L, 5L}, {0L}, {0L, null}, {256L}, {INT64_MAX}}},
      {ValueType::Double, {{null}, {-HUGE_VAL}, {-1.5}, {0.0}, {0.0, -2.0}, {1e-310}, {HUGE_VAL}}},
      {ValueType::String,
       {{}, {null}, {""s}, {""s, "z"s}, {"\0"s}, {"a"s}, {"a"s, "z"s}, {"a\0b"s}, {"é"s}}}};
  for (const auto& [type, arrays] : ascending) {
    for (std::size_t at = 0; at < arrays.size(); ++at) {
      CAPTURE(typeName(type), at);
      CHECK(decodeArray(encodeArray(arrays[at], type), type) == arrays[at]);
      CHECK((at == 0 || encodeArray(arrays[at - 1], type) < encodeArray(arrays[at], type)));
    }
  }
}

}  // namespace henge::test
