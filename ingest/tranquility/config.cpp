#include "ingest/tranquility/config.hpp"

#include "ingest/spec/data_schema.hpp"

namespace henge {

TranquilityDatasource::TranquilityDatasource(const JsonField& entry, JsonField globalProperties)
    : spec_(entry["spec"].required()),
      own_(entry["properties"]),
      global_(std::move(globalProperties)),
      name_(readName(spec_["dataSchema"].required()["dataSource"])) {}

JsonField TranquilityDatasource::property(std::string_view key) const {
  return own_[key].present() ? own_[key] : global_[key];
}

std::map<std::string, std::string> TranquilityDatasource::kafkaProperties() const {
  constexpr std::string_view kPrefix = "kafka.";
  std::map<std::string, std::string> properties;
  for (const auto& given : {global_, own_}) {
    for (const auto& key : given.keys()) {
      if (key.starts_with(kPrefix) && given[key].present()) {
        properties[key.substr(kPrefix.size())] = given[key].text();
      }
    }
  }
  return properties;
}

std::vector<TranquilityDatasource> readTranquilityDatasources(const JsonField& root) {
  const auto listed = root["dataSources"].required();
  std::vector<TranquilityDatasource> datasources;
  std::set<std::string> names;
  if (listed.isObject()) {
    for (const auto& key : listed.keys()) {
      if (const auto& read = datasources.emplace_back(listed[key], root["properties"]); read.name() != key) {
        read.spec()["dataSchema"]["dataSource"].reject(
            fmt::format("is [{}], but must be the same as its key in dataSources", read.name()));
      }
    }
  } else {
    for (const auto& entry : listed.items()) {
      if (const auto& read = datasources.emplace_back(entry, root["properties"]);
          !names.insert(read.name()).second) {
        entry.reject(fmt::format("the datasource [{}] is listed twice", read.name()));
      }
    }
  }
  if (datasources.empty()) {
    listed.reject("has no datasource");
  }
  return datasources;
}

}  // namespace henge
