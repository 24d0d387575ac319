#include "tests/ingest/format/reading.hpp"

namespace henge::test {
namespace {

TEST_CASE("the groups of a pattern are the fields of a line") {
  FormatReading regex(R"~("type": "regex", "pattern": "(\\d+) (\\S*)(?: (.+))?", "columns": ["t", "a", "b"],
                          "listDelimiter": "+")~");
  CHECK(regex.file("\xEF\xBB\xBF"
                   "1 x y+z\r\n\n2 \rnone\n3 \xE9\n4 w") ==
        Events{"1: t=1 a=x b=[y|z]", "3: t=2 a=", "4: bad: The pattern does not match the whole line",
               "5: bad: The text is not UTF-8", "6: t=4 a=w"});
  CHECK(regex.messages({"1 x\n2 y\n", "3 z"}) == Events{"0: t=1 a=x", "0: t=2 a=y", "1: t=3 a=z"});
}

TEST_CASE("a regex parseSpec numbers its columns, and takes an empty group for null") {
  CHECK(
      FormatReading(R"~("format": "regex", "pattern": "(.*),(.*)", "listDelimiter": "\\|")~").file(",a|b") ==
      Events{"1: column_2=[a|b]"});
}

TEST_CASE("a pattern that cannot work is refused") {
  CHECK_FAILS(FormatReading(R"("type": "regex", "pattern": ".*")"), InvalidInput, "needs a group");
  CHECK_FAILS(FormatReading(R"("type": "regex", "pattern": "(a")"), InvalidInput, "[pattern]");
}

TEST_CASE("the lines format makes an event of every line") {
  CHECK(FormatReading(R"("type": "lines")").file("a,b\n\n c\n") ==
        Events{"1: line=a,b", "2: line=", "3: line= c"});
}

}  // namespace
}  // namespace henge::test
