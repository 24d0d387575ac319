// How many events a second a stream has taken lately. It needs no timer, so an idle stream costs nothing.
#pragma once

#include <array>
#include <cmath>

#include "storage/task_entry.hpp"

namespace henge {

/// A second, with RowReport's meanings.
struct RowRates {
  /// An event of this age weighs 1/e of a new one.
  Millis window{};
  double processed = 0;
  double processedWithError = 0;
  double unparseable = 0;
  double thrownAway = 0;
  double bytes = 0;
};
HENGE_FIELDS(RowRates, window, processed, processedWithError, unparseable, thrownAway, bytes)

class RowMeter {
 public:
  explicit RowMeter(Timestamp start) : updated_(start) {}

  void add(const RowReport& rows, Timestamp now) {
    for (auto& rates : rates_) {
      rates = movedOn(rates, now, rows);
    }
    updated_ = now;
  }

  [[nodiscard]] std::vector<RowRates> ratesAt(Timestamp now) const {
    std::vector<RowRates> all;
    std::ranges::transform(rates_, std::back_inserter(all),
                           [&](const RowRates& rates) { return movedOn(rates, now, {}); });
    return all;
  }

 private:
  [[nodiscard]] RowRates movedOn(const RowRates& rates, Timestamp now, const RowReport& rows) const {
    const std::chrono::duration<double> window = rates.window;
    const auto kept = std::exp(-(std::max(now - updated_, 0ms) / window));
    const auto next = [&](double rate, std::uint64_t added) {
      return (rate * kept) + (static_cast<double>(added) / window.count());
    };
    return {rates.window,
            next(rates.processed, rows.processed),
            next(rates.processedWithError, rows.processedWithError),
            next(rates.unparseable, rows.unparseable),
            next(rates.thrownAway, rows.thrownAway),
            next(rates.bytes, rows.bytes)};
  }

  std::array<RowRates, 3> rates_{{{1min}, {5min}, {15min}}};
  Timestamp updated_;
};

}  // namespace henge
