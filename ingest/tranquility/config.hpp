// A config file of Tranquility's server or Kafka consumer, as far as it matters to Henge.
#pragma once

#include <map>

#include "base/json_reader.hpp"

namespace henge {

/// Its fields point into the config's document.
class TranquilityDatasource {
 public:
  TranquilityDatasource(const JsonField& entry, JsonField globalProperties);

  /// Its own, or else the global one. May be absent.
  [[nodiscard]] JsonField property(std::string_view key) const;
  /// Those that begin with `kafka.`, without that.
  [[nodiscard]] std::map<std::string, std::string> kafkaProperties() const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const JsonField& spec() const { return spec_; }

 private:
  JsonField spec_;
  JsonField own_;
  JsonField global_;
  std::string name_;
};

/// In the order of the file, and at least one. Throws InvalidInput, naming the field.
std::vector<TranquilityDatasource> readTranquilityDatasources(const JsonField& root);

}  // namespace henge
