#include "apps/henge/config_file.hpp"

#include <iostream>

#include <boost/algorithm/string/case_conv.hpp>
#include <toml++/toml.h>
#include <unistd.h>

#include "apps/client/suggestion.hpp"
#include "apps/client/terminal.hpp"
#include "apps/client/user_text.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace henge {
namespace {

constexpr std::string_view kVariablePrefix = "HENGE_";

std::string lineOf(const toml::source_region& place) {
  return fmt::format("line {} of {}", place.begin.line, *place.path);
}

[[noreturn]] void rejectConfig(const toml::source_region& place, std::string_view problem) {
  fail(ErrorKind::InvalidInput, "In {}: {}", lineOf(place), problem);
}

toml::table parseToml(const std::string& path) {
  try {
    return toml::parse(client::readUserText(path), client::shownPath(path));
  } catch (const toml::parse_error& problem) {
    // The library goes on to quote what it saw, which may be a secret.
    const auto cause = problem.description();
    rejectConfig(problem.source(),
                 fmt::format("not valid TOML, which has lines such as memory = \"4G\". {}",
                             cause.substr(0, std::min(cause.find(", saw"), cause.find(": '")))));
  }
}

std::vector<std::string> namesOf(const ConfigKeys& keys) {
  std::vector<std::string> names;
  for (const auto& [name, arity] : keys) {
    names.push_back(name);
  }
  return names;
}

std::string keySpelling(std::string_view name) {
  auto key = lowerCase(name);
  std::ranges::replace(key, '_', '-');
  return key;
}

std::string variableOf(std::string key) {
  std::ranges::replace(key, '-', '_');
  return std::string(kVariablePrefix) + boost::to_upper_copy(key);
}

[[noreturn]] void rejectKey(const toml::key& name, const ConfigKeys& keys) {
  const auto nearest = client::nearestOf(keySpelling(name.str()), namesOf(keys));
  rejectConfig(name.source(), fmt::format("there is no key [{}]; {}", excerpt(name.str()),
                                          nearest ? "did you mean [" + *nearest + "]?"
                                                  : "the keys are the flags of `henge serve --help`"));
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

ConfigValues readConfigFile(const std::string& path, const ConfigKeys& keys) {
  ConfigValues settings;
  for (const auto& [name, value] : parseToml(path)) {
    const std::string key(name.str());
    if (value.is_table()) {
      rejectConfig(
          name.source(),
          fmt::format("[{}] is a table; write the keys at the top level, with no heading", excerpt(key)));
    }
    if (!keys.contains(key)) {
      rejectKey(name, keys);
    }
    settings[key] = {flagTexts(key, value, keys.at(key)), lineOf(name.source())};
  }
  return settings;
}

ConfigValues readEnvironment(const ConfigKeys& keys) {
  ConfigValues settings;
  for (auto** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment(*entry);
    const auto name = assignment.substr(0, assignment.find('='));
    if (!name.starts_with(kVariablePrefix) || name.size() + 1 >= assignment.size()) {
      continue;
    }
    const auto key = client::nearestOf(keySpelling(name.substr(kVariablePrefix.size())), namesOf(keys));
    if (key && variableOf(*key) == name) {
      settings[*key] = {{std::string(assignment.substr(name.size() + 1))}, std::string(name)};
    } else if (key) {
      std::cerr << fmt::format("henge: warning: {} is ignored; did you mean {}?\n", client::printable(name),
                               variableOf(*key));
    }
  }
  return settings;
}

}  // namespace henge
