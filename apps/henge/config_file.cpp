#include "apps/henge/config_file.hpp"

#include <iterator>

#include <toml++/toml.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace henge {
namespace {

[[noreturn]] void rejectConfig(const toml::source_region& place, std::string_view problem) {
  fail(ErrorKind::InvalidInput, "Line {} of the --config file: {}", place.begin.line, problem);
}

toml::table parseToml(std::istream& file) {
  // The library seeks in a stream, which a pipe does not allow.
  const std::string text(std::istreambuf_iterator<char>(file), {});
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& problem) {
    rejectConfig(problem.source(),
                 fmt::format("not valid TOML, which is UTF-8 and has lines such as memory = \"4G\". {}",
                             problem.description()));
  }
}

std::string namesOf(const ConfigKeys& keys) {
  std::string names;
  for (const auto& [name, arity] : keys) {
    names.append(names.empty() ? "" : ", ").append(name);
  }
  return names;
}

std::string flagText(const std::string& key, const toml::node& value) {
  if (const auto* number = value.as_integer()) {
    return std::to_string(number->get());
  }
  if (!value.is_string()) {
    rejectConfig(value.source(), fmt::format("[{}] takes a text in quotes", key));
  }
  return value.as_string()->get();
}

std::vector<std::string> flagTexts(const std::string& key, const toml::node& value, Arity arity) {
  if (arity == Arity::Switch) {
    if (!value.is_boolean()) {
      rejectConfig(value.source(), fmt::format("[{}] takes true or false, without quotes", key));
    }
    return {value.as_boolean()->get() ? "true" : "false"};
  }
  const auto* list = value.as_array();
  if (list == nullptr || arity == Arity::One) {
    return {flagText(key, value)};
  }
  if (list->empty()) {
    rejectConfig(value.source(), fmt::format("[{}] is an empty list; leave it out for the default", key));
  }
  std::vector<std::string> texts;
  for (const auto& item : *list) {
    texts.push_back(flagText(key, item));
  }
  return texts;
}

}  // namespace

ConfigValues readConfigFile(std::istream& file, const ConfigKeys& keys) {
  ConfigValues values;
  for (const auto& [name, value] : parseToml(file)) {
    const std::string key(name.str());
    if (value.is_table()) {
      rejectConfig(
          name.source(),
          fmt::format("[{}] is a table; write the keys at the top level, with no heading", excerpt(key)));
    }
    if (!keys.contains(key)) {
      rejectConfig(name.source(),
                   fmt::format("there is no key [{}]; use one of: {}", excerpt(key), namesOf(keys)));
    }
    values[key] = flagTexts(key, value, keys.at(key));
  }
  return values;
}

}  // namespace henge
