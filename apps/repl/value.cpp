#include "apps/repl/value.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "apps/client/suggestion.hpp"
#include "base/text.hpp"

namespace henge::repl {
namespace {

using enum Json::Kind;

bool areBoth(Json::Kind kind, const Json& left, const Json& right) {
  return left.kind == kind && right.kind == kind;
}

/// Holds every 64-bit integer exactly.
long double wideNumberOf(const Json& number) {
  return std::strtold(number.text.c_str(), nullptr);
}

Json sumOf(const Json& left, const Json& right, int sign) {
  const auto first = parseLong(left.text);
  const auto second = parseLong(right.text);
  std::int64_t sum = 0;
  if (first && second &&
      !(sign > 0 ? __builtin_add_overflow(*first, *second, &sum)
                 : __builtin_sub_overflow(*first, *second, &sum))) {
    return numberOf(sum);
  }
  return floatingOf(static_cast<double>(wideNumberOf(left) + (sign * wideNumberOf(right))));
}

Json itemAt(const Json& list, const Json& place) {
  const auto count = std::ssize(list.items);
  const auto at = parseLong(place.text).value_or(count);
  if (at >= count || at < -count) {
    fail(ErrorKind::InvalidInput, "There is no item {} in a list of {}", place.text, count);
  }
  return list.items[at < 0 ? at + count : at];
}

}  // namespace

Json textOf(std::string_view text) {
  return Json::ofText(excerpt(text, SIZE_MAX / 2));
}

Json flagOf(bool flag) {
  return {Flag, flag ? "true" : "false"};
}

Json floatingOf(double number) {
  return {std::isfinite(number) ? Number : Text, formatFloating(number)};
}

Json listOf(std::vector<Json> items) {
  return {.kind = List, .items = std::move(items)};
}

Json listOf(const std::vector<std::string>& texts) {
  auto list = listOf();
  std::ranges::transform(texts, std::back_inserter(list.items), textOf);
  return list;
}

Json objectOf(std::vector<std::pair<std::string, Json>> members) {
  Json object{Object};
  for (auto& [key, value] : members) {
    object.keys.push_back(textOf(key).text);
    object.items.push_back(std::move(value));
  }
  return object;
}

std::string shown(const Json& value) {
  JsonWriter out;
  return excerpt(value.write(out).take());
}

bool areEqual(const Json& left, const Json& right) {
  if (areBoth(Number, left, right)) {
    return compare(left, right) == 0;
  }
  if (areBoth(Object, left, right)) {
    const auto isShared = [&](const std::string& key) { return areEqual(left[key], right[key]); };
    return std::ranges::is_permutation(left.keys, right.keys) && std::ranges::all_of(left.keys, isShared);
  }
  return left.kind == right.kind && left.text == right.text &&
         std::ranges::equal(left.items, right.items, areEqual);
}

std::partial_ordering compare(const Json& left, const Json& right) {
  if (areBoth(Number, left, right)) {
    return wideNumberOf(left) <=> wideNumberOf(right);
  }
  if (!areBoth(Text, left, right)) {
    fail(ErrorKind::InvalidInput, "Only two numbers or two texts have an order, not {} and {}", shown(left),
         shown(right));
  }
  return left.text <=> right.text;
}

bool contains(const Json& whole, const Json& part) {
  if (whole.kind == List) {
    return std::ranges::any_of(whole.items, [&](const Json& item) { return areEqual(item, part); });
  }
  if (part.kind != Text || (whole.kind != Text && whole.kind != Object)) {
    fail(ErrorKind::InvalidInput, "{} cannot contain {}", shown(whole), shown(part));
  }
  return whole.kind == Text ? whole.text.find(part.text) != std::string::npos
                            : std::ranges::count(whole.keys, part.text) > 0;
}

Json add(const Json& left, const Json& right) {
  if (areBoth(Number, left, right)) {
    return sumOf(left, right, 1);
  }
  if (areBoth(List, left, right)) {
    auto joined = left;
    joined.items.insert(joined.items.end(), right.items.begin(), right.items.end());
    return joined;
  }
  if (left.kind != Text && right.kind != Text) {
    fail(ErrorKind::InvalidInput, "{} and {} cannot be added", shown(left), shown(right));
  }
  return textOf(left.plain() + right.plain());
}

Json subtract(const Json& left, const Json& right) {
  if (!areBoth(Number, left, right)) {
    fail(ErrorKind::InvalidInput, "{} cannot be taken from {}", shown(right), shown(left));
  }
  return sumOf(left, right, -1);
}

Json countOf(const Json& value) {
  if (value.kind != List && value.kind != Object) {
    fail(ErrorKind::InvalidInput, "count takes a list or an object, not {}", shown(value));
  }
  return numberOf(value.items.size());
}

Json memberOf(const Json& value, const Json& key) {
  if (value.kind == List && key.kind == Number) {
    return itemAt(value, key);
  }
  if (value.kind == List && key.kind == Text) {
    auto members = listOf();
    for (const auto& item : value.items) {
      members.items.push_back(memberOf(item, key));
    }
    return members;
  }
  if (value.kind != Object || key.kind != Text) {
    fail(ErrorKind::InvalidInput, "{} has no [{}]", shown(value), excerpt(key.plain()));
  }
  if (!contains(value, key)) {
    failAsUnknown("field", key.text, value.keys);
  }
  return value[key.text];
}

bool truthOf(const Json& value) {
  if (value.kind != Flag) {
    fail(ErrorKind::InvalidInput, "A condition must be true or false, not {}", shown(value));
  }
  return value.text == "true";
}

Millis durationOf(std::string_view text) {
  const auto unitAt = std::min(text.size(), text.find_first_not_of("0123456789."));
  const auto number = parseDouble(text.substr(0, unitAt));
  for (const auto& [unit, length] :
       {std::pair<std::string_view, Millis>("ms", 1ms), {"s", 1s}, {"m", 1min}, {"h", 1h}}) {
    if (number && text.substr(unitAt) == unit && *number * length <= 10'000h) {
      return std::chrono::ceil<Millis>(*number * length);
    }
  }
  fail(ErrorKind::InvalidInput, "[{}] is not a duration, such as 500ms, 10s, 2m or 1h", excerpt(text));
}

void failAsUnknown(std::string_view kind, std::string_view name, const std::vector<std::string>& known,
                   std::string_view hint) {
  std::string advice(hint);
  if (const auto nearest = client::nearestOf(name, known)) {
    advice = fmt::format("did you mean {}?", *nearest);
  } else if (hint.empty()) {
    advice =
        known.empty() ? "there are none" : excerpt(fmt::format("there are: {}", fmt::join(known, ", ")), 400);
  }
  fail(ErrorKind::NotFound, "There is no {} [{}]; {}", kind, excerpt(name), advice);
}

}  // namespace henge::repl
