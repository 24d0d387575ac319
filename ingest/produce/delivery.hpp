// What became of the events of one post to a Kafka topic.
#pragma once

#include <optional>
#include <vector>

#include "base/error.hpp"

namespace henge {

struct Delivery {
  enum class Fate : std::uint8_t {
    Sent,
    Unsent,
    Uncertain,  ///< It left for a broker, which did not say what became of it.
  };

  /// One for each event.
  std::vector<Fate> fates{};
  /// Of the first that failed.
  std::optional<Error> cause{};

  [[nodiscard]] std::size_t count(Fate fate) const;
  /// The events that had this fate, counted from 1, such as "2,5-9".
  [[nodiscard]] std::string numbersOf(Fate fate) const;
};

}  // namespace henge
