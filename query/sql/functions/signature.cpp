#include "query/sql/functions/signature.hpp"

#include "base/text.hpp"
#include "query/sql/functions/casts.hpp"

namespace henge::sql::functions {
namespace {

constexpr std::uint32_t kindsOf(std::initializer_list<TypeKind> kinds) {
  std::uint32_t bits = 0;
  for (const auto kind : kinds) {
    bits |= 1U << static_cast<unsigned>(kind);
  }
  return bits;
}

/// What a word of a signature stands for.
struct Word {
  std::uint32_t exact;
  std::uint32_t convertible = 0;
  /// Null leaves an argument as it is.
  Typed (*convert)(Typed, const Settings&) = nullptr;
};

template <TypeKind Kind>
Typed castToKind(Typed value, const Settings& settings) {
  return castTo(std::move(value), {Kind}, settings);
}

Typed asTime(Typed value, const Settings& settings) {
  return isTime(value.type.kind) ? std::move(value) : castTo(std::move(value), kTimestamp, settings);
}

Typed asInterval(Typed value, const Settings& /*settings*/) {
  return isInterval(value.type.kind) ? std::move(value) : constantOfType({}, {TypeKind::DayInterval});
}

/// Multi-value text only changes its type, since the engine's functions of arrays read a row as one.
Typed asArray(Typed value, const Settings& settings) {
  if (value.type.kind == TypeKind::Varchar) {
    value.type = arrayOf(TypeKind::Varchar);
  }
  const bool isTyped = value.type.element != TypeKind::Null;
  return isTyped ? std::move(value) : castTo(std::move(value), arrayOf(TypeKind::Varchar), settings);
}

const Word* findWord(std::string_view name) {
  using enum TypeKind;
  constexpr auto kWhole = kindsOf({Integer, Bigint});
  constexpr auto kNumbers = kWhole | kindsOf({Decimal, Float, Double});
  constexpr auto kTimes = kindsOf({Date, Timestamp});
  constexpr auto kIntervals = kindsOf({DayInterval, MonthInterval});
  constexpr auto kText = kindsOf({Varchar});
  constexpr auto kScalars = kNumbers | kTimes | kIntervals | kText | kindsOf({Boolean});
  static const std::map<std::string_view, Word> kWords{
      {"any", {kScalars | kindsOf({Array, Complex})}},
      {"scalar", {kScalars}},
      {"boolean", {kindsOf({Boolean}), kText, castToKind<Boolean>}},
      {"number", {kNumbers, kText | kindsOf({Boolean}), asNumber}},
      {"integer", {kWhole, kNumbers | kText | kindsOf({Boolean}), castToKind<Bigint>}},
      {"text", {kText, kScalars, castToKind<Varchar>}},
      {"time", {kTimes, kText, asTime}},
      {"interval", {kIntervals, 0, asInterval}},
      {"array", {kindsOf({Array}), kText, asArray}},
      {"unit", {kText | kindsOf({Symbol})}},
  };
  const auto found = kWords.find(name);
  return found != kWords.end() ? &found->second : nullptr;
}

Signature::Fit fitOfOne(std::string_view name, const Type& type) {
  using enum Signature::Fit;
  const auto* word = findWord(name);
  const auto kind = kindsOf({type.kind});
  if (type.kind == TypeKind::Null ||
      (word != nullptr ? (word->exact & kind) != 0 : type.complexName == name)) {
    return Exact;
  }
  return word != nullptr && (word->convertible & kind) != 0 ? Converted : None;
}

Expr asLiteral(Expr argument, std::size_t at) {
  constexpr std::size_t kMaxComputedBytes = 16 * kKiB;
  if (argument.kind == Expr::Kind::Literal) {
    return argument;
  }
  auto value = constantOf(argument);
  if (!value) {
    fail(ErrorKind::InvalidInput, "Argument {} must be a constant", at + 1);
  }
  if (const auto* text = std::get_if<std::string>(&*value);
      text != nullptr && text->size() > kMaxComputedBytes) {
    fail(ErrorKind::InvalidInput, "Argument {} computes more than {} bytes", at + 1, kMaxComputedBytes);
  }
  return Expr::literal(std::move(*value));
}

}  // namespace

Signature::Signature(const char* text) : text_(text) {
  constexpr std::string_view kConstant = "constant ";
  const auto firstOptional = text_.find('[');
  for (std::size_t start = 0; start < text_.size();) {
    const auto end = std::min(text_.find_first_of(",[]", start), text_.size());
    const auto word = trim(text_.substr(start, end - start));
    if (word == "...") {
      repeats_ = true;
    } else if (!word.empty()) {
      const bool isConstant = word.starts_with(kConstant);
      parameters_.push_back({word.substr(isConstant ? kConstant.size() : 0), isConstant || word == "unit"});
      required_ += start < firstOptional ? 1 : 0;
    }
    start = end + 1;
  }
}

Signature::Fit Signature::fitOf(std::span<const Typed> arguments) const {
  if (arguments.size() < required_ || (arguments.size() > parameters_.size() && !repeats_)) {
    return Fit::None;
  }
  auto fit = Fit::Exact;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    fit = std::min(fit, fitOfOne(parameterAt(at).word, arguments[at].type));
  }
  return fit;
}

bool Signature::convert(std::span<Typed> arguments, const Settings& settings) const {
  bool hasConstants = true;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    auto& argument = arguments[at];
    const auto& parameter = parameterAt(at);
    if (const auto* word = findWord(parameter.word); word != nullptr && word->convert != nullptr) {
      argument = word->convert(std::move(argument), settings);
    }
    if (parameter.isConstant) {
      argument.expr = asLiteral(std::move(argument.expr), at);
      hasConstants = hasConstants && (at >= required_ || !isNull(argument.expr.value));
    }
  }
  return hasConstants;
}

}  // namespace henge::sql::functions
