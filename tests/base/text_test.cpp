#include "base/text.hpp"

#include "tests/support/assertions.hpp"

namespace henge {
namespace {

TEST_CASE("Base64 is padded, and reads back") {
  CHECK(toBase64("\xFF\xFEok") == "//5vaw==");
  CHECK(fromBase64("//5vaw==") == "\xFF\xFEok");
  for (const std::string bytes : {"", "a", "ab", "abc", "abcd"}) {
    CHECK(fromBase64(toBase64(bytes)) == bytes);
  }
  for (const auto* text : {"not base64", "YWJjZ", "YQ==YQ==", "\xC3\xA9\xC3\xA9"}) {
    CHECK(!fromBase64(text));
  }
}

TEST_CASE("lowerCase and trim leave other characters alone") {
  CHECK(lowerCase("Z\xC3\x9CRICH") == "z\xC3\x9Crich");
  CHECK(std::string(trim("\t a b\r\n")) == "a b");
  CHECK(trim("  ").empty());
}

TEST_CASE("Only one of a thing is singular") {
  CHECK(counted(0, "file") == "0 files");
  CHECK(counted(1, "file") == "1 file");
  CHECK(counted(21, "question mark") == "21 question marks");
}

TEST_CASE("An excerpt is valid UTF-8 whatever it is cut from") {
  CHECK(excerpt("abc", 3) == "abc");
  CHECK(excerpt("ab\xC3\xBC", 3) == "ab...");
  CHECK(excerpt("a\xFFz") == "az");
}

}  // namespace
}  // namespace henge
