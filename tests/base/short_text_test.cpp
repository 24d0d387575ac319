#include "base/short_text.hpp"

#include <numeric>

#include "tests/support/assertions.hpp"

namespace henge {
namespace {

TEST_CASE("A text of any length is copied and compared to its last byte, and no further") {
  for (std::size_t size = 0; size <= 70; ++size) {
    CAPTURE(size);
    std::string text(size, ' ');
    std::iota(text.begin(), text.end(), '0');
    std::string framed(size + 2, '!');
    copyText(text, framed.data() + 1);
    REQUIRE(framed == '!' + text + '!');
    REQUIRE(isSameText(text, std::string_view(framed).substr(1, size)));
    REQUIRE_FALSE(isSameText(text, text + '\0'));
    for (std::size_t at = 0; at < size; ++at) {
      auto other = text;
      other[at] = '\xFF';
      REQUIRE_FALSE(isSameText(text, other));
    }
  }
}

}  // namespace
}  // namespace henge
