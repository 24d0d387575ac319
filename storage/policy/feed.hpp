// A standing order to each node, to push its metrics or its audit records into a datasource.
#pragma once

#include "base/json_reader.hpp"
#include "base/time.hpp"

namespace henge {

struct RecordFeed {
  enum class Records : std::uint8_t { Metrics, Audit };

  Records records = Records::Metrics;
  std::string datasource{};
  /// Empty for this one.
  std::string cluster{};
  Millis period{};

  friend bool operator==(const RecordFeed&, const RecordFeed&) = default;
};

struct Policy;

/// Throws InvalidInput.
void addFeed(Policy& policy, const std::string& name, const JsonField& root);

}  // namespace henge
