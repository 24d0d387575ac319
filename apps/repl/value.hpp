// What every statement yields: a JSON value.
#pragma once

#include "apps/client/exact_json.hpp"
#include "base/time.hpp"

namespace henge::repl {

using Json = client::ExactJson;

/// Bytes that are not UTF-8 are left out.
Json textOf(std::string_view text);
Json flagOf(bool flag);
/// NaN and the infinities become text.
Json floatingOf(double number);
Json listOf(std::vector<Json> items = {});
Json listOf(const std::vector<std::string>& texts);
Json objectOf(std::vector<std::pair<std::string, Json>> members = {});

Json numberOf(std::integral auto number) {
  return {Json::Kind::Number, std::to_string(number)};
}

/// As JSON, cut short for a message.
std::string shown(const Json& value);

/// Numbers are equal by value, and objects whatever their order.
bool areEqual(const Json& left, const Json& right);

// These throw InvalidInput.
/// Of two numbers, or two texts.
std::partial_ordering compare(const Json& left, const Json& right);
/// Whether a list has the item, a text the part, or an object the key.
bool contains(const Json& whole, const Json& part);
/// Adds numbers, and joins lists or texts.
Json add(const Json& left, const Json& right);
Json subtract(const Json& left, const Json& right);
Json countOf(const Json& value);
/// A key of an object, or a place in a list, from its end if negative. A key of a list is that of each item.
Json memberOf(const Json& value, const Json& key);
bool truthOf(const Json& value);
/// Such as 500ms, 10s, 2m or 1h.
Millis durationOf(std::string_view text);

/// Throws NotFound, with the nearest of the known names or else with `hint`.
[[noreturn]] void failAsUnknown(std::string_view kind, std::string_view name,
                                const std::vector<std::string>& known, std::string_view hint = {});

}  // namespace henge::repl
