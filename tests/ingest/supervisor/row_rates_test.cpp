#include "ingest/stream/row_rates.hpp"

#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

TEST_CASE("a steady stream's rates settle at its speed, and fade by their windows once it stops") {
  auto now = fromMillis(0);
  RowMeter meter(now);
  for (int second = 0; second < 10'000; ++second) {
    meter.add({.processed = 50, .bytes = 4000}, now += 1s);
  }
  REQUIRE(meter.ratesAt(now).size() == 3);
  for (const auto& rates : meter.ratesAt(now)) {
    CHECK(rates.processed == Approx(50).epsilon(0.01));
    CHECK(rates.bytes == Approx(4000).epsilon(0.01));
    CHECK(rates.unparseable == 0);
  }
  const auto later = meter.ratesAt(now + 5min);
  CHECK(later[0].processed == Approx(0.337).epsilon(0.02));
  CHECK(later[1].processed == Approx(18.39).epsilon(0.02));
  CHECK(later[2].processed == Approx(35.83).epsilon(0.02));
}

TEST_CASE("a clock that goes back does not raise the rates") {
  const auto now = fromMillis(86'400'000);
  RowMeter meter(now);
  meter.add({.processed = 60}, now);
  CHECK(meter.ratesAt(now - 1h)[0].processed == 1);
}

}  // namespace
}  // namespace henge::test
