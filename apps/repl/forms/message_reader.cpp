#include "apps/repl/forms/message_reader.hpp"

#include <fmt/format.h>

#include "apps/repl/forms/message_forms.hpp"
#include "base/text.hpp"

namespace henge::repl {

std::string MessageReading::path() const {
  return steps_.empty() ? "" : fmt::format("{}", fmt::join(steps_, "")).substr(1);
}

void MessageReading::require(const Json& json, bool holds, std::string_view what) {
  if (!holds) {
    fail(ErrorKind::InvalidInput, "must be {}, not {}", what, shown(json));
  }
}

void MessageReading::rejectNumber(const Json& json, std::int64_t least, std::uint64_t most) {
  fail(ErrorKind::InvalidInput, "must be a whole number from {} to {}, not {}", least, most, shown(json));
}

void MessageReading::checkFields(const Json& json, const std::vector<std::string>& names) {
  require(json, json.kind == Json::Kind::Object, "an object");
  for (const auto& key : json.keys) {
    if (std::ranges::count(names, key) == 0) {
      failAsUnknown("field", key, names);
    }
  }
}

std::size_t MessageReading::choose(std::string_view kind, const std::string& name,
                                   const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, lowerCase(name), lowerCase);
  if (found == names.end() || name.empty()) {
    failAsUnknown(kind, name, names);
  }
  return found - names.begin();
}

std::size_t MessageReading::chooseAlternative(const Json& json, const std::vector<std::string>& names) {
  require(json, json.keys.size() == 1, fmt::format("an object with one key of: {}", fmt::join(names, ", ")));
  return choose("alternative", json.keys.front(), names);
}

Address MessageReading::readActor(const Json& json, const std::vector<std::size_t>& messageNumbers) const {
  if (json.kind == Json::Kind::Null) {
    return nullptr;
  }
  const auto actor = actors_.find(json.plain());
  for (const auto number : messageNumbers) {
    messageForms().at(number).checkIsTakenBy(actor);
  }
  return actor.info.actor.address;
}

}  // namespace henge::repl
