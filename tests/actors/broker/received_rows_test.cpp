#include "actors/broker/received_rows.hpp"

#include "query/plan/distribute.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/columns.hpp"

namespace henge::test {
namespace {

/// A table for each word, and a row for each of its letters.
Chunk chunkOfWords(const std::vector<std::string>& words, bool last = false) {
  Chunk chunk{.last = last};
  for (const auto& word : words) {
    std::vector<Value> letters;
    std::ranges::transform(word, std::back_inserter(letters),
                           [](char letter) { return std::string{letter}; });
    chunk.rows.push_back({{word.size(), {{"letter", columnOf(ValueType::String, letters)}}}});
  }
  return chunk;
}

std::string lettersIn(const Chunk& chunk) {
  std::string letters;
  for (const auto& rows : chunk.rows) {
    REQUIRE(rows.table.rows > 0);
    for (const auto& row : rowsOf(*rows.table.find("letter"))) {
      letters += std::get<std::string>(row.at(0));
    }
  }
  return letters;
}

TEST_CASE("later runs give only the new rows, however they are cut") {
  ReceivedRows received(GENERATE(Resumption::ByCount, Resumption::ByChecksum));
  CHECK(lettersIn(received.keepNew(chunkOfWords({"abc", "de"}))) == "abcde");
  received.rewind();
  CHECK(received.keepNew(chunkOfWords({"a", "b"})).rows.empty());
  received.rewind();
  CHECK(received.keepNew(chunkOfWords({"ab"})).rows.empty());
  CHECK(lettersIn(received.keepNew(chunkOfWords({"c", "defg", "h"}))) == "fgh");
  received.rewind();
  CHECK(lettersIn(received.keepNew(chunkOfWords({"abcdefgh", "i"}, true))) == "i");
}

TEST_CASE("a run that has other rows, another order or too few is refused") {
  ReceivedRows received(Resumption::ByChecksum);
  std::ignore = received.keepNew(chunkOfWords({"abc"}));
  received.rewind();
  const std::string word = GENERATE("abxd", "bacd", "ab");
  CHECK_FAILS(received.keepNew(chunkOfWords({word}, true)), Conflict, "does not give the rows");
}

TEST_CASE("partial results are not resumed, and whole ones only if they can be checked") {
  const auto resumptionOn = [](std::size_t servers, Plan::Step step) {
    Plan plan{Scan{{"events"}, {kEternity}}};
    plan.then(std::move(step));
    return resumptionOf(distribute(plan, {&servers, 1}).fragments.at(0));
  };
  CHECK(resumptionOn(1, Limit{5, 5}) == Resumption::ByCount);
  CHECK(resumptionOn(2, Limit{5, 5}) == Resumption::ByCount);
  for (const auto& step : {Plan::Step(Aggregate{}), Plan::Step(Sort{{{"page"}}})}) {
    CHECK(resumptionOn(1, step) == Resumption::ByChecksum);
    CHECK(resumptionOn(2, step) == Resumption::Never);
  }
}

}  // namespace
}  // namespace henge::test
