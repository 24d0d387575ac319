#include "ingest/kafka_access/given_properties.hpp"

#include <fmt/format.h>

#include "storage/remote/transfer.hpp"

namespace henge {

GivenProperties::GivenProperties(KafkaProperties properties, bool connects)
    : properties_(std::move(properties)), connects_(connects) {
  for (const auto& [key, variable] : KafkaProperties(properties_)) {
    if (!key.starts_with(kFromEnvironment)) {
      continue;
    }
    const auto name = key.substr(kFromEnvironment.size());
    if (!connects) {
      properties_.erase(name);
      isComplete_ = false;
    } else if (auto value = environmentValue(variable)) {
      properties_[name] = std::move(*value);
    } else {
      reject(name, fmt::format("the environment variable [{}] is not set on the node that connects to Kafka",
                               excerpt(variable)));
    }
  }
}

std::optional<std::string> GivenProperties::findExact(const std::string& name) const {
  const auto found = properties_.find(name);
  return found == properties_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::string> GivenProperties::find(const std::string& name) const {
  const std::string value(trim(findExact(name).value_or("")));
  return value.empty() ? std::nullopt : std::optional(value);
}

std::optional<std::string> GivenProperties::choose(const std::string& name,
                                                   std::initializer_list<std::string_view> choices) const {
  const auto value = find(name);
  if (!value) {
    return std::nullopt;
  }
  for (const auto choice : choices) {
    if (lowerCase(choice) == lowerCase(*value)) {
      return std::string(choice);
    }
  }
  reject(name, fmt::format("{} is not supported; use one of: {}", shown(name), fmt::join(choices, ", ")));
}

std::string GivenProperties::shown(const std::string& name) const {
  const auto variable = findExact(std::string(kFromEnvironment) + name);
  return variable ? fmt::format("the value of the variable [{}]", excerpt(*variable))
                  : fmt::format("[{}]", excerpt(find(name).value_or("")));
}

void GivenProperties::reject(std::string_view name, std::string_view problem) {
  fail(ErrorKind::InvalidInput, "Consumer property [{}]: {}", excerpt(name), problem);
}

}  // namespace henge
