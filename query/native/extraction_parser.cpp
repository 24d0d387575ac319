#include "query/native/extraction_parser.hpp"

#include "base/codec.hpp"
#include "base/json_time.hpp"
#include "base/time_pattern.hpp"
#include "query/expression/families/extraction.hpp"
#include "query/expression/lookup_table.hpp"
#include "query/filter/regex.hpp"
#include "query/native/common_fields.hpp"
#include "query/native/filter_parser.hpp"

namespace henge::native {
namespace {

using extraction::asText;

/// Each step nests the expression a few levels deeper.
constexpr std::size_t kMaxCascadeSteps = 64;

/// Moves the subject, which a list of arguments would copy.
Expr extractionCall(std::string_view function, Expr subject, const std::vector<Value>& settings = {}) {
  auto call = Expr::call(function, {});
  call.arguments.push_back(std::move(subject));
  std::ranges::transform(settings, std::back_inserter(call.arguments), Expr::literal);
  return call;
}

Value readFlagValue(const JsonField& field) {
  return std::int64_t{field.flagOr(false)};
}

Value readReplacement(const JsonField& spec) {
  return readTextOrNull(spec["replaceMissingValueWith"]);
}

Expr readRegexExtraction(const JsonField& spec, Expr subject) {
  const auto group = spec["index"].integerOr(1, 0);
  spec["expr"].parsed([&](const std::string& pattern) { checkedGroup(*compileRegex(pattern), group); });
  return extractionCall(
      "extract_regex", asText(std::move(subject)),
      {spec["expr"].text(), group, readFlagValue(spec["replaceMissingValue"]), readReplacement(spec)});
}

Expr readPartial(const JsonField& spec, Expr subject) {
  return extraction::nullUnless(readRegexTest(spec["expr"], asText(std::move(subject))));
}

Expr readSearchExtraction(const JsonField& spec, Expr subject) {
  return extraction::nullUnless(readSearchTest(spec["query"], asText(std::move(subject))));
}

Expr readSubstring(const JsonField& spec, Expr subject) {
  return extractionCall("substring", asText(std::move(subject)),
                        {spec["index"].integerOr(0, 0), spec["length"].integerOr(-1, 1)});
}

Expr readStrlen(const JsonField& /*spec*/, Expr subject) {
  return asText(extractionCall("strlen", asText(std::move(subject))));
}

Expr readCaseChange(const JsonField& spec, Expr subject) {
  const auto locale = lowerCase(spec["locale"].textOr(""));
  if (const auto language = locale.substr(0, locale.find('-'));
      language == "tr" || language == "az" || language == "lt") {
    spec["locale"].reject(
        fmt::format("[{}] has its own rules of letter case, which are not supported", language));
  }
  return extractionCall(lowerCase(spec["type"].text()), asText(std::move(subject)));
}

Expr readStringFormat(const JsonField& spec, Expr subject) {
  enum class OfNull : std::uint8_t { Word, Empty, Null };
  static const Choices<OfNull> kHandlings{
      {"nullString", OfNull::Word}, {"emptyString", OfNull::Empty}, {"returnNull", OfNull::Null}};
  const auto ofNull = spec["nullHandling"].chooseOr(kHandlings, OfNull::Word);
  const auto pattern = Expr::literal(spec["format"].text());
  if (spec["format"].text().empty()) {
    spec["format"].reject("must not be empty");
  }
  auto text = asText(std::move(subject));
  if (ofNull != OfNull::Null) {
    return Expr::call(
        "format", {pattern, ofNull == OfNull::Empty ? extractionCall("nvl", text, {std::string()}) : text});
  }
  const auto value = Expr::variable("text");
  auto body =
      Expr::call("case_searched", {Expr::call("notnull", {value}), Expr::call("format", {pattern, value})});
  return Expr::call("with_text", {std::move(text), Expr::lambda({value}, std::move(body))});
}

Expr readBucket(const JsonField& spec, Expr subject) {
  const auto numberOr = [&](std::string_view key, double fallback) {
    return spec[key].present() ? convert(spec[key].number(), ValueType::Double) : Value(fallback);
  };
  return extractionCall("extract_bucket", std::move(subject), {numberOr("size", 1), numberOr("offset", 0)});
}

Expr readTimeRewrite(const JsonField& spec, Expr subject) {
  const auto dialect = spec["joda"].flagOr(false) ? TimePattern::Dialect::Joda : TimePattern::Dialect::Icu;
  const auto patternAt = [&](std::string_view key) {
    std::ignore = spec[key].parsed([&](std::string_view text) { return TimePattern(text, dialect); });
    return spec[key].text();
  };
  return extractionCall(
      "extract_time", asText(std::move(subject)),
      {patternAt("timeFormat"), patternAt("resultFormat"), static_cast<std::int64_t>(dialect)});
}

Expr readTimeFormat(const JsonField& spec, Expr subject) {
  const auto format = spec["format"];
  const auto zone = spec["timeZone"];
  if (format.present()) {
    const auto pattern = format.parsed([](std::string_view text) { return TimePattern(text); });
    if (spec["locale"].present() && pattern.hasNames()) {
      spec["locale"].parsed(requireEnglish);
    }
  } else if (spec["asMillis"].flagOr(false) && (zone.present() || spec["locale"].present())) {
    format.reject("is required with a [timeZone] or a [locale]");
  }
  if (zone.present()) {
    std::ignore = zone.parsed(TimeZone::named);
  }
  const auto granularity = readGranularityOr(spec["granularity"], Granularity::every(1ms));
  return extractionCall("extract_time_format", std::move(subject),
                        {readTextOrNull(format), zone.textOr("UTC"), codec::encode(granularity),
                         readFlagValue(spec["asMillis"])});
}

Expr readInlineLookupExtraction(const JsonField& spec, Expr subject) {
  return readLookupOf(spec, readInlineLookup(spec["lookup"]), std::move(subject));
}

Expr readRegisteredLookup(const JsonField& spec, Expr subject) {
  return readLookupOf(spec, Expr::lookup(spec["lookup"].text()), std::move(subject));
}

using ReadExtraction = Expr (*)(const JsonField&, Expr);

/// Null for a cascade.
ReadExtraction readerOfExtraction(const JsonField& spec) {
  static const Choices<ReadExtraction> kFunctions{
      {"regex", readRegexExtraction},
      {"partial", readPartial},
      {"searchQuery", readSearchExtraction},
      {"substring", readSubstring},
      {"strlen", readStrlen},
      {"timeFormat", readTimeFormat},
      {"time", readTimeRewrite},
      {"lookup", readInlineLookupExtraction},
      {"registeredLookup", readRegisteredLookup},
      {"cascade", nullptr},
      {"stringFormat", readStringFormat},
      {"upper", readCaseChange},
      {"lower", readCaseChange},
      {"bucket", readBucket},
      {"identity", [](const JsonField&, Expr subject) { return asText(std::move(subject)); }},
  };
  return spec.required()["type"].choose(kFunctions);
}

Expr readSteps(const JsonField& spec, Expr subject, std::size_t& steps) {
  if (++steps > kMaxCascadeSteps) {
    spec.reject(fmt::format("is past the limit of {} functions in a cascade", kMaxCascadeSteps));
  }
  if (const auto read = readerOfExtraction(spec)) {
    return read(spec, std::move(subject));
  }
  const auto functions = spec["extractionFns"].required().items();
  for (const auto& function : functions) {
    subject = readSteps(function, std::move(subject), steps);
  }
  return functions.empty() ? asText(Expr::literal({})) : subject;
}

}  // namespace

Expr readExtraction(const JsonField& field, Expr subject) {
  std::size_t steps = 0;
  return readSteps(field, std::move(subject), steps);
}

Expr readExtractionOf(const JsonField& spec, Expr subject) {
  const bool isOld = !spec["extractionFn"].present() && spec["dimExtractionFn"].present();
  return readExtraction(spec[isOld ? "dimExtractionFn" : "extractionFn"], std::move(subject));
}

Blob readLookupMap(const JsonField& map) {
  LookupTable::Entries entries;
  for (const auto& key : map.required().keys()) {
    const auto value = map[key];
    entries.emplace(key, value.present() ? std::optional(value.text()) : std::nullopt);
  }
  return LookupTable::encode(entries);
}

Expr readInlineLookup(const JsonField& field) {
  field.required()["type"].required().allowOnly({"map"});
  return {.kind = Expr::Kind::Lookup, .data = readLookupMap(field["map"])};
}

Expr readLookupOf(const JsonField& spec, Expr lookup, Expr subject) {
  auto missing = readReplacement(spec);
  if (!spec["retainMissingValue"].flagOr(false)) {
    return Expr::call("lookup",
                      {asText(std::move(subject)), std::move(lookup), Expr::literal(std::move(missing))});
  }
  if (!isNull(missing)) {
    spec["replaceMissingValueWith"].reject("cannot be given together with [retainMissingValue]");
  }
  return Expr::call("lookup_or_same", {asText(std::move(subject)), std::move(lookup)});
}

}  // namespace henge::native
