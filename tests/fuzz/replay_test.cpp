#include "tests/fuzz/target.hpp"
#include "tests/support/assertions.hpp"

namespace henge::fuzz {
namespace {

TEST_CASE("No kept input shows a fault, and the fuzzer starts from some that are taken") {
  const auto& target = targets()[GENERATE(range<std::size_t>(0, targets().size()))];
  CAPTURE(target.name);
  std::size_t taken = 0;
  for (const auto& input : target.written()) {
    CHECK_NOTHROW(target.run(input));
    ++taken;
  }
  for (std::size_t line = 1; const auto& input : keptInputsOf(target)) {
    CAPTURE(line++);
    CHECK_NOTHROW(taken += succeeds([&] { target.run(input); }) ? 1 : 0);
  }
  CHECK(taken >= 3);
}

}  // namespace
}  // namespace henge::fuzz
