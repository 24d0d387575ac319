#include "ingest/kafka_access/properties.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "ingest/kafka_access/security.hpp"
#include "ingest/reach.hpp"
#include "ingest/task/secrets.hpp"

namespace henge {
namespace {

/// Java takes any size, and librdkafka only those in a range.
struct FetchSetting {
  const char* name;
  const char* ownName;
  std::int64_t least;
  std::int64_t most;
};

constexpr std::array kFetchSettings{
    FetchSetting{"fetch.min.bytes", "fetch.min.bytes", 1, 100'000'000},
    FetchSetting{"fetch.max.bytes", "fetch.max.bytes", 1'000'000, 1'000'000'000},
    FetchSetting{"max.partition.fetch.bytes", "max.partition.fetch.bytes", 1, 1'000'000'000},
    // Other requests wait behind a fetch, and would time out behind a longer one.
    FetchSetting{"fetch.max.wait.ms", "fetch.wait.max.ms", 0, 1000}};

/// Only what is named here or in security.cpp reaches librdkafka, some of whose properties run code.
KafkaProperties translateProperties(const GivenProperties& given) {
  auto out = securityPropertiesOf(given);
  for (const auto* name : {"bootstrap.servers", "client.id", "client.rack", "group.id"}) {
    if (const auto value = given.find(name)) {
      out[name] = *value;
    }
  }
  if (const auto level = given.choose("isolation.level", {"read_committed", "read_uncommitted"})) {
    out["isolation.level"] = *level;
  }
  for (const auto& [name, ownName, least, most] : kFetchSettings) {
    if (const auto value = given.find(name)) {
      const auto number = parseLong(*value);
      if (!number || *number < 0) {
        GivenProperties::reject(name, fmt::format("must be a whole number, not {}", given.shown(name)));
      }
      out[ownName] = std::to_string(std::clamp(*number, least, most));
    }
  }
  return out;
}

/// The others only tune Java's client.
bool isPropertyKept(const std::string& name) {
  static const RE2 kKept(
      R"((sasl|ssl|fetch)\..*|bootstrap\.servers|client\.(id|rack)|group\.id|isolation\.level|)"
      R"(security\.protocol|max\.partition\.fetch\.bytes|enable\.ssl\.certificate\.verification)");
  return RE2::FullMatch(name, kKept);
}

void refusePropertyOfCode(const std::string& name, const JsonField& value) {
  static const RE2 kCode(
      R"(plugin\.library\.paths|ssl\.engine\..*|(ssl|security|config)\.providers|)"
      R"(sasl\.kerberos\.kinit\.cmd|sasl\..*\.class|interceptor\.classes|(key|value)\.deserializer)");
  if (RE2::FullMatch(name, kCode) && !value.textOr("").empty() &&
      !value.text().ends_with(".ByteArrayDeserializer")) {
    value.reject("is not supported, since Henge loads no code and runs no command that a spec names");
  }
}

void setProperty(KafkaProperties& properties, const std::string& name, const JsonField& value,
                 bool isVariable) {
  refusePropertyOfCode(name, value);
  if (!isPropertyKept(name) || !value.present()) {
    return;
  }
  if (value.text() == kMaskedSecret) {
    value.reject("is masked; give the secret itself");
  }
  if (value.text().find('\0') != std::string::npos) {
    value.reject("must not hold the character U+0000");
  }
  if (isVariable || name.ends_with(".location")) {
    noteReach({Reach::Kind::Machine,
               fmt::format("[{}] from the node's {}", excerpt(name), isVariable ? "environment" : "files")});
  }
  const auto variableKey = std::string(kFromEnvironment) + name;
  properties.erase(isVariable ? name : variableKey);
  properties[isVariable ? variableKey : name] = value.text();
}

/// A value, or one of Druid's password providers.
void readProperty(KafkaProperties& properties, const std::string& name, const JsonField& field) {
  static const Choices<bool> kIsVariable{{"default", false}, {"environment", true}};
  if (field.isObject() && isPropertyKept(name)) {
    const bool isVariable = field["type"].chooseOr(kIsVariable, false);
    setProperty(properties, name, field[isVariable ? "variable" : "password"].required(), isVariable);
  } else {
    setProperty(properties, name, field, false);
  }
}

void readDynamicProperties(KafkaProperties& properties, const JsonField& provider) {
  static const Choices<bool> kAreVariables{{"mapString", false}, {"environment", true}};
  const bool areVariables = provider["type"].chooseOr(kAreVariables, false);
  const auto values = provider[areVariables ? "variables" : "config"].required();
  for (const auto& name : values.keys()) {
    setProperty(properties, name, values[name], areVariables);
  }
}

}  // namespace

KafkaProperties readConsumerProperties(const JsonField& field) {
  KafkaProperties properties;
  for (const auto& name : field.keys()) {
    readProperty(properties, name, field[name]);
  }
  if (const auto provider = field["druid.dynamic.config.provider"]; provider.present()) {
    readDynamicProperties(properties, provider);
  }
  const std::string brokers = "bootstrap.servers";
  if (const auto variable = properties.find(std::string(kFromEnvironment) + brokers);
      variable != properties.end()) {
    properties[brokers] = "$" + variable->second;
  }
  if (trim(properties[brokers]).empty()) {
    field[brokers].required().reject("must list at least one broker");
  }
  std::ignore = translateProperties({properties, false});
  return properties;
}

std::set<std::string> bootstrapServersOf(const KafkaProperties& properties) {
  static const RE2 kServer(R"((?:\w+://)?([^,\s]+))");
  const auto list = lowerCase(properties.at("bootstrap.servers"));
  std::set<std::string> servers;
  re2::StringPiece rest(list);
  for (std::string server; RE2::FindAndConsume(&rest, kServer, &server);) {
    servers.insert(server);
  }
  return servers;
}

KafkaProperties resolveKafkaProperties(const KafkaProperties& given) {
  return translateProperties({given, true});
}

}  // namespace henge
