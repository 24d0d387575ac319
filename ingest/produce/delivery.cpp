#include "ingest/produce/delivery.hpp"

#include <algorithm>

namespace henge {

std::size_t Delivery::count(Fate fate) const {
  return std::ranges::count(fates, fate);
}

std::string Delivery::numbersOf(Fate fate) const {
  std::string numbers;
  for (auto first = std::ranges::find(fates, fate); first != fates.end();) {
    const auto end = std::find_if(first, fates.end(), [&](Fate other) { return other != fate; });
    numbers += fmt::format("{}{}", numbers.empty() ? "" : ",", first - fates.begin() + 1);
    if (end - first > 1) {
      numbers += fmt::format("-{}", end - fates.begin());
    }
    first = std::find(end, fates.end(), fate);
  }
  return numbers;
}

}  // namespace henge
