// Functions of text. Lengths and indexes count UTF-16 code units, as Java's do.
#include <bitset>
#include <charconv>
#include <cstring>

#include "base/text.hpp"
#include "query/expression/limits.hpp"
#include "query/expression/registry.hpp"
#include "query/expression/utf16.hpp"

namespace henge::expression {
namespace {

using enum ValueType;

/// Unlike string_view::find, it takes linear time whatever the texts.
std::size_t findText(std::string_view text, std::string_view sought, std::size_t from) {
  const auto* found = memmem(text.data() + from, text.size() - from, sought.data(), sought.size());
  return found != nullptr ? static_cast<const char*>(found) - text.data() : std::string_view::npos;
}

std::size_t countIn(const Row& row, std::size_t at) {
  if (row.integer(at) < 0) {
    fail(ErrorKind::InvalidInput, "argument {} cannot be negative, as {} is", at + 1, row.integer(at));
  }
  return row.integer(at);
}

Value concatenate(const Row& row) {
  std::string text;
  for (std::size_t at = 0; at < row.size(); ++at) {
    checkValueBytes(text.append(row.text(at)).size());
  }
  return row.size() > 0 ? Value(std::move(text)) : Value();
}

Value positionOfText(const Row& row) {
  const auto text = row.text(0);
  const auto from = row.size() > 2 ? std::max<std::int64_t>(row.integer(2), 0) : 0;
  const auto skipped = from > 0 ? toUtf8(toUtf16(text).substr(0, from)).size() : 0;
  const auto found = findText(text, row.text(1), std::min(skipped, text.size()));
  return found == std::string_view::npos ? -1 : static_cast<std::int64_t>(utf16Length(text.substr(0, found)));
}

/// To the end if `length` is negative.
Value partOfText(std::string_view text, std::size_t start, std::int64_t length) {
  const auto units = toUtf16(text);
  return start < units.size() ? Value(toUtf8(units.substr(start, length < 0 ? units.size() : length)))
                              : Value();
}

Value substringOf(const Row& row) {
  return partOfText(row.text(0), countIn(row, 1), row.integer(2));
}

/// As in standard SQL, places before the first count towards the length.
Value substringFromOne(const Row& row) {
  const auto start = row.integer(1);
  const auto length = row.integer(2);
  if (start > 0) {
    return partOfText(row.text(0), start - 1, length);
  }
  return partOfText(row.text(0), 0, length < 0 ? length : std::max<std::int64_t>(length + start, 1) - 1);
}

Value rightOf(const Row& row) {
  const auto units = toUtf16(row.text(0));
  return toUtf8(units.substr(units.size() - std::min(countIn(row, 1), units.size())));
}

Value replaceText(const Row& row) {
  const auto text = row.text(0);
  const auto sought = row.text(1);
  std::string result;
  std::size_t done = 0;
  for (std::size_t from = 0; from <= text.size(); from = sought.empty() ? nextCharacter(text, done) : done) {
    const auto found = findText(text, sought, from);
    if (found == std::string_view::npos) {
      break;
    }
    checkValueBytes(result.append(text.substr(done, found - done)).append(row.text(2)).size());
    done = found + sought.size();
  }
  return result.append(text.substr(done));
}

/// As much of `piece`, over and over, as has that length.
template <class Text>
Text cycled(const Text& piece, std::size_t length) {
  checkValueBytes(piece.empty() ? 0 : length);
  Text all;
  while (!piece.empty() && all.size() < length) {
    all.append(piece, 0, length - all.size());
  }
  return all;
}

Value repeatText(const Row& row) {
  const auto times = std::clamp<std::int64_t>(row.integer(1), 0, INT32_MAX);
  return times > 0 ? Value(cycled(std::string(row.text(0)), row.text(0).size() * times)) : Value();
}

template <bool OnLeft>
Value padText(const Row& row) {
  const std::size_t length = std::max<std::int64_t>(row.integer(1), 0);
  const auto units = toUtf16(row.text(0)).substr(0, length);
  const auto padding = cycled(toUtf16(row.text(2)), length - units.size());
  return row.integer(1) != 0 ? Value(toUtf8(OnLeft ? padding + units : units + padding)) : Value();
}

template <bool Left, bool Right>
Value trimText(const Row& row) {
  if (row.isNull(0)) {
    return {};
  }
  std::bitset<0x10000> unwanted;
  for (const auto unit : row.size() > 1 ? toUtf16(row.text(1)) : u" ") {
    unwanted.set(unit);
  }
  const auto units = toUtf16(row.text(0));
  std::u16string_view kept = units;
  while (Left && !kept.empty() && unwanted[kept.front()]) {
    kept.remove_prefix(1);
  }
  while (Right && !kept.empty() && unwanted[kept.back()]) {
    kept.remove_suffix(1);
  }
  return toUtf8(kept);
}

Value parseInRadix(const Row& row) {
  const auto radix = row.size() > 1 ? row.integer(1) : 10;
  auto text = row.text(0);
  if (radix == 16 && (text.starts_with("0x") || text.starts_with("0X"))) {
    text.remove_prefix(2);
  }
  text.remove_prefix(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
  if (radix < 2 || radix > 36) {
    return {};
  }
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, static_cast<int>(radix));
  return error == std::errc() && end == text.end() ? Value(number) : Value();
}

Value decodeBase64Text(const Row& row) {
  const auto bytes = fromBase64(row.text(0));
  if (!bytes) {
    fail(ErrorKind::InvalidInput, "[{}] is not Base64", excerpt(row.text(0)));
  }
  return toUtf8(toUtf16(*bytes));
}

NodePtr bindLookupCall(const Call& call) {
  auto find = [table = call.lookup(1), missing = convert(call.constant(2), String)](const Row& row) {
    const auto entry = row.isNull(0) ? std::nullopt : table.find(row.text(0));
    const auto value = entry ? table.valueAt(*entry) : std::nullopt;
    return value ? Value(std::string(*value)) : missing;
  };
  return call.rowWise(String, {call.as(0, String)}, std::move(find), Nulls::Pass);
}

}  // namespace

Functions stringFunctions() {
  return {
      {"concat", {}, [](const Call& call) { return call.rowWise(String, call.allAs(String), concatenate); }},
      simple("strlen", Long, {String},
             [](const Row& row) -> Value { return static_cast<std::int64_t>(utf16Length(row.text(0))); }),
      simple("strpos", Long, {String, String, Long}, positionOfText, 1),
      simple("substring", String, {String, Long, Long}, substringOf),
      internal(simple("substring_from_one", String, {String, Long, Long}, substringFromOne)),
      simple("left", String, {String, Long},
             [](const Row& row) -> Value { return toUtf8(toUtf16(row.text(0)).substr(0, countIn(row, 1))); }),
      simple("right", String, {String, Long}, rightOf),
      simple("replace", String, {String, String, String}, replaceText),
      simple("lower", String, {String}, [](const Row& row) -> Value { return inLowerCase(row.text(0)); }),
      simple("upper", String, {String}, [](const Row& row) -> Value { return inUpperCase(row.text(0)); }),
      simple("reverse", String, {String}, [](const Row& row) -> Value { return reversedText(row.text(0)); }),
      simple("repeat", String, {String, Long}, repeatText),
      simple("lpad", String, {String, Long, String}, padText<true>),
      simple("rpad", String, {String, Long, String}, padText<false>),
      simple("trim", String, {String, String}, trimText<true, true>, 1, Nulls::Pass),
      simple("ltrim", String, {String, String}, trimText<true, false>, 1, Nulls::Pass),
      simple("rtrim", String, {String, String}, trimText<false, true>, 1, Nulls::Pass),
      simple("parse_long", Long, {String, Long}, parseInRadix, 1),
      simple("decode_base64_utf8", String, {String}, decodeBase64Text),
      {"lookup", {2, 3}, bindLookupCall},
  };
}

}  // namespace henge::expression
