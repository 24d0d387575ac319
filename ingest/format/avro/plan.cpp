#include "ingest/format/avro/plan.hpp"

#include <algorithm>

#include <boost/locale/encoding_utf.hpp>

namespace henge::avro {
namespace {

constexpr std::size_t kMaxPlanDepth = 500;

bool isNumber(Kind kind) {
  return kind >= Kind::Int && kind <= Kind::Double;
}

bool isText(Kind kind) {
  return kind == Kind::String || kind == Kind::Bytes;
}

template <class Named>
bool answersTo(const Named& read, const std::string& name) {
  return read.name == name || std::ranges::count(read.aliases, name) > 0;
}

bool canRead(const Type& written, const Type& read) {
  if (isNumber(written.kind) && isNumber(read.kind)) {
    return written.kind <= read.kind;
  }
  return (isText(written.kind) && isText(read.kind)) ||
         (written.kind == read.kind && written.fixedBytes == read.fixedBytes);
}

/// What the reader takes the value as. Names count only within a union, as in Avro's Java library.
const Type* findReading(const Type& written, const Type& wanted) {
  if (wanted.kind != Kind::Union) {
    return canRead(written, wanted) ? &wanted : nullptr;
  }
  const auto& branches = wanted.members;
  auto found = std::ranges::find(branches, &written);
  if (found == branches.end()) {
    found = std::ranges::find_if(branches, [&](const Type* branch) {
      return canRead(written, *branch) && answersTo(*branch, written.name);
    });
  }
  if (found == branches.end() && (isNumber(written.kind) || isText(written.kind))) {
    found = std::ranges::find_if(branches, [&](const Type* branch) { return canRead(written, *branch); });
  }
  return found == branches.end() ? nullptr : *found;
}

/// A default spells each byte as the letter of that number.
std::string bytesOfDefault(const JsonField& value) {
  const auto letters = boost::locale::conv::utf_to_utf<char32_t>(value.text());
  return {letters.begin(), letters.end()};
}

}  // namespace

void Options::writeWhole(JsonWriter& out, std::int64_t value, const LogicalType& logical) const {
  const auto text = timesAsText ? textOfTime(value, logical) : std::nullopt;
  text ? out.text(*text) : out.integer(value);
}

void Options::writeBytes(JsonWriter& out, std::string_view bytes, const LogicalType& logical) const {
  if (logical.meaning == LogicalType::Meaning::Decimal) {
    out.token(textOfDecimal(bytes, logical.scale));
  } else {
    binaryAsString ? out.text(bytes) : out.text(toBase64(bytes));
  }
}

Plan::Plan(const Schema& writer, const Schema& reader, Options options) : options_(options) {
  const auto& written = writer.root();
  if (written.kind != Kind::Record && written.kind != Kind::Map && written.kind != Kind::Union) {
    fail(ErrorKind::InvalidInput, "The Avro schema is of type [{}], but events must be records",
         written.name);
  }
  resolve(written, reader.root(), false, 0);
  resolved_.clear();
  if (!root().mismatch.empty()) {
    throw Error(ErrorKind::InvalidInput, root().mismatch);
  }
}

std::string Plan::wrapperOf(const Type& wanted, const Type& branch, bool isField) const {
  const bool wraps =
      options_.extractUnionsByType && isField && wanted.kind == Kind::Union && branch.kind != Kind::Null &&
      std::ranges::count_if(wanted.members, [](auto* type) { return type->kind != Kind::Null; }) > 1;
  return wraps ? branch.name : "";
}

const Step* Plan::resolve(const Type& written, const Type& wanted, bool isField, std::size_t depth) {
  auto& known = resolved_[{&written, &wanted, isField}];
  if (known != nullptr) {
    return known;
  }
  if (depth > kMaxPlanDepth) {
    fail(ErrorKind::InvalidInput, "The Avro schema nests deeper than the limit of {} levels", kMaxPlanDepth);
  }
  auto& step = steps_.emplace_back(
      Step{.written = written.kind, .fixedBytes = written.fixedBytes, .logical = written.logical});
  known = &step;
  if (written.kind == Kind::Union) {
    for (const auto* branch : written.members) {
      step.members.push_back({resolve(*branch, wanted, isField, depth + 1)});
    }
    return &step;
  }
  const auto* read = findReading(written, wanted);
  if (read == nullptr) {
    step.mismatch =
        fmt::format("The data has [{}] where the spec's schema has [{}]", written.name, wanted.name);
    return &step;
  }
  step.read = read->kind;
  step.wrapper = wrapperOf(wanted, *read, isField);
  if (written.kind == Kind::Record) {
    resolveFields(step, written, *read, depth);
  } else if (!written.members.empty()) {
    step.members.push_back({resolve(*written.members[0], *read->members[0], false, depth + 1)});
  }
  for (const auto& symbol : written.symbols) {
    step.symbols.push_back(
        read == &written || std::ranges::count(read->symbols, symbol) > 0 ? symbol : read->fallbackSymbol);
  }
  return &step;
}

void Plan::resolveFields(Step& step, const Type& written, const Type& read, std::size_t depth) {
  std::map<std::string_view, const Type::Field*> unread;
  for (const auto& field : read.fields) {
    unread.emplace(field.name, &field);
  }
  for (const auto& field : written.fields) {
    auto match = unread.find(field.name);
    if (match == unread.end()) {
      match = std::ranges::find_if(unread,
                                   [&](const auto& entry) { return answersTo(*entry.second, field.name); });
    }
    if (match == unread.end()) {
      step.members.push_back({resolve(*field.type, *field.type, false, depth + 1)});
      continue;
    }
    const auto& wanted = *unread.extract(match).mapped();
    step.members.push_back({resolve(*field.type, *wanted.type, true, depth + 1), wanted.name});
    if (const auto& mismatch = step.members.back().step->mismatch; !mismatch.empty()) {
      step.mismatch = fmt::format("Field [{}]: {}", field.name, mismatch);
    }
  }
  for (const auto& [name, field] : unread) {
    if (!field->fallback) {
      step.mismatch =
          fmt::format("The data has no field [{}], and the spec's schema gives it no default", name);
      return;
    }
    JsonWriter out;
    writeDefault(out, *field->type, *field->fallback, true);
    step.defaults.emplace_back(name, out.take());
  }
}

void Plan::writeDefault(JsonWriter& out, const Type& type, const JsonField& value, bool isField) const {
  if (!value.present() || type.kind == Kind::Null || (type.kind == Kind::Union && type.members.empty())) {
    out.null();
  } else if (type.kind == Kind::Union) {
    const auto& branch = *type.members[type.members[0]->kind == Kind::Null ? type.members.size() - 1 : 0];
    if (const auto wrapper = wrapperOf(type, branch, isField); wrapper.empty()) {
      writeDefault(out, branch, value, false);
    } else {
      writeDefault(out.beginObject().key(wrapper), branch, value, false);
      out.endObject();
    }
  } else if (type.kind == Kind::Boolean) {
    out.flag(value.flagOr(false));
  } else if (type.kind == Kind::Int || type.kind == Kind::Long) {
    options_.writeWhole(out, value.integer(INT64_MIN), type.logical);
  } else if (isNumber(type.kind)) {
    out.value(convert(value.number(), ValueType::Double));
  } else if (type.kind == Kind::Bytes || type.kind == Kind::Fixed) {
    options_.writeBytes(out, bytesOfDefault(value), type.logical);
  } else if (type.kind == Kind::Array) {
    out.beginArray();
    for (const auto& item : value.items()) {
      writeDefault(out, *type.members[0], item, false);
    }
    out.endArray();
  } else if (type.kind == Kind::Map || type.kind == Kind::Record) {
    out.beginObject();
    for (const auto& key : value.keys()) {
      const auto field = std::ranges::find(type.fields, key, &Type::Field::name);
      if (type.kind == Kind::Map) {
        writeDefault(out.key(key), *type.members[0], value[key], false);
      } else if (field != type.fields.end()) {
        writeDefault(out.key(key), *field->type, value[key], true);
      }
    }
    out.endObject();
  } else {
    out.text(value.text());
  }
}

}  // namespace henge::avro
