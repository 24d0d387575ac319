// What a Kafka message has besides its value. For a format that asks, it is written before the value, so
// that batches, and all that handles them, need not know of it.
#pragma once

#include <optional>
#include <vector>

#include "base/bytes.hpp"
#include "base/time.hpp"

namespace henge {

struct EnvelopeRequest {
  bool isWanted = false;
  bool withKey = false;
  bool withHeaders = false;

  auto operator<=>(const EnvelopeRequest&) const = default;
};

/// It owns no text.
struct MessageEnvelope {
  struct Header {
    std::string_view name;
    std::optional<std::string_view> value;
  };

  std::string_view topic{};
  std::int32_t partition = 0;
  std::int64_t offset = 0;
  std::optional<Timestamp> time{};
  std::optional<std::string_view> key{};
  std::vector<Header> headers{};

  [[nodiscard]] std::string bytes() const;
  /// Takes on the envelope that begins `message`, and gives the value that follows. Throws Corrupt.
  std::string_view open(std::string_view message);
};

}  // namespace henge
