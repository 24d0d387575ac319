// A spec's Kafka properties by the names that it gave, while they are put into librdkafka's.
#pragma once

#include <optional>

#include "ingest/kafka_access/properties.hpp"

namespace henge {

/// A property that comes from the environment is kept as the variable's name, under this and its own name.
inline constexpr std::string_view kFromEnvironment = "$";

class GivenProperties {
 public:
  /// Unless it `connects`, what comes from the environment counts as absent, and no file should be read.
  GivenProperties(KafkaProperties properties, bool connects);

  [[nodiscard]] bool connects() const { return connects_; }
  /// False if something that is absent may yet come from the environment.
  [[nodiscard]] bool isComplete() const { return isComplete_; }

  /// Without spaces around it, as Java reads it. Null if absent or empty.
  [[nodiscard]] std::optional<std::string> find(const std::string& name) const;
  /// As it was given.
  [[nodiscard]] std::optional<std::string> findExact(const std::string& name) const;

  /// The choice that the value is, in any letter case.
  [[nodiscard]] std::optional<std::string> choose(const std::string& name,
                                                  std::initializer_list<std::string_view> choices) const;

  /// The value in brackets, for a message. That of a variable is not shown, since it could be any secret.
  [[nodiscard]] std::string shown(const std::string& name) const;

  [[noreturn]] static void reject(std::string_view name, std::string_view problem);

 private:
  KafkaProperties properties_;
  bool connects_;
  bool isComplete_ = true;
};

}  // namespace henge
