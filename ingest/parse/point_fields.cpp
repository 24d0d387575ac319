#include "ingest/parse/point_fields.hpp"

#include <ranges>

#include "base/text.hpp"
#include "ingest/format/cell_writer.hpp"

namespace henge {
namespace {

const KnownField* readForPoint(KnownField& field) {
  field.isRead = field.makesPoint = true;
  return &field;
}

bool isGivenIn(const ParsedEvent& event, const KnownField& field) {
  return std::ranges::find(event.fields, &field) != event.fields.end() &&
         (field.isNested || std::ranges::any_of(field.values, [](const Scalar& value) {
            return value.kind != Scalar::Kind::Null && !trim(value.text).empty();
          }));
}

/// With a comma after it, and spelled as in any string dimension. False if it is no number.
bool appendCoordinate(std::string& point, const Scalar& value) {
  const auto text = value.kind == Scalar::Kind::CommaCell ? withDecimalPoint(value.text).value_or("")
                                                          : std::string(value.text);
  const auto number = parseDouble(trim(text));
  if (!number) {
    return false;
  }
  const bool isFraction =
      value.kind == Scalar::Kind::Number && text.find_first_of(".eE") != std::string::npos;
  point.append(isFraction ? formatFloating(*number) : text).push_back(',');
  return true;
}

/// It is a list of the coordinates, or one text that has them all.
bool appendWholePoint(std::string& point, std::span<const Scalar> values) {
  if (values.size() != 1 || values[0].kind == Scalar::Kind::Number) {
    return !values.empty() &&
           std::ranges::all_of(values, [&](const Scalar& value) { return appendCoordinate(point, value); });
  }
  return std::ranges::all_of(values[0].text | std::views::split(','), [&](const auto& part) {
    return appendCoordinate(point, {Scalar::Kind::Text, std::string_view(part.begin(), part.end())});
  });
}

}  // namespace

PointFields::PointFields(const DimensionSpec& dimension, EventFields& fields)
    : whole_(readForPoint(fields.named(dimension.name))) {
  for (const auto& name : dimension.coordinates.value_or(std::vector<std::string>())) {
    coordinates_.push_back(readForPoint(fields.named(name)));
  }
}

PointFields::Point PointFields::read(const ParsedEvent& event) const {
  std::string text;
  if (isGivenIn(event, *whole_)) {
    if (!appendWholePoint(text, whole_->values)) {
      return {.badField = whole_};
    }
  } else {
    for (const auto* field : coordinates_) {
      if (!isGivenIn(event, *field)) {
        return {};
      }
      if (field->values.size() != 1 || !appendCoordinate(text, field->values[0])) {
        return {.badField = field};
      }
    }
  }
  if (!text.empty()) {
    text.pop_back();
  }
  return {std::move(text)};
}

}  // namespace henge
