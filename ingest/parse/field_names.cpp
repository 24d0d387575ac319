#include "ingest/parse/field_names.hpp"

#include "ingest/parse/timestamp.hpp"
#include "segment/table.hpp"

namespace henge {
namespace {

std::string foldedName(std::string_view name) {
  auto folded = lowerCase(withPlainSpaces(name));
  std::erase_if(folded, [](char letter) { return letter == ' ' || letter == '\t'; });
  return folded;
}

ColumnNames inputsOf(const DataSchema& schema, bool withMetricFields) {
  ColumnNames names;
  for (const auto& dimension : schema.dimensions) {
    names.insert(dimension.name);
    if (const auto& coordinates = dimension.coordinates) {
      names.insert(coordinates->begin(), coordinates->end());
    }
  }
  for (const auto& metric : schema.rollup.metrics) {
    const bool isLeftOut = !withMetricFields && metric.input && metric.input->kind == Expr::Kind::Column;
    for (const auto& read : {isLeftOut ? std::nullopt : metric.input, metric.filter, metric.time}) {
      addColumnsOf(read.value_or(Expr()), names);
    }
  }
  addColumnsOf(schema.transform.filter.value_or(Expr()), names);
  for (const auto& transform : schema.transform.transforms) {
    names.erase(transform.name);
  }
  for (const auto& transform : schema.transform.transforms) {
    addColumnsOf(transform.expr, names);
  }
  names.erase(std::string(kTimeColumn));
  return names;
}

}  // namespace

ColumnNames valuesReadBy(const DataSchema& schema) {
  return inputsOf(schema, false);
}

ColumnNames fieldsReadBy(const DataSchema& schema) {
  return inputsOf(schema, true);
}

ColumnNames namesInEvents(const DataSchema& schema) {
  auto names = fieldsReadBy(schema);
  names.insert(schema.timestamp.field);
  return names;
}

ColumnNames columnsOfAny(std::span<const SegmentEntry> segments) {
  ColumnNames names{std::string(kTimeColumn)};
  for (const auto& segment : segments) {
    for (const auto& [name, shape] : segment.columns) {
      names.insert(name);
    }
  }
  return names;
}

ColumnNames namesAlike(const ColumnNames& found, const ColumnNames& wanted) {
  ColumnNames folded;
  std::ranges::transform(wanted, std::inserter(folded, folded.end()), foldedName);
  ColumnNames alike;
  std::ranges::copy_if(found, std::inserter(alike, alike.end()),
                       [&](const auto& name) { return folded.contains(foldedName(name)); });
  return alike;
}

void refuseRespelled(const ColumnNames& wanted, const ColumnNames& found) {
  std::map<std::string, std::string_view> unread;
  for (const auto& name : found) {
    if (!wanted.contains(name)) {
      unread.emplace(foldedName(name), name);
    }
  }
  for (const auto& name : wanted) {
    if (const auto other = unread.find(foldedName(name)); other != unread.end() && !found.contains(name)) {
      fail(ErrorKind::InvalidInput,
           "The input has no field [{}], but has [{}]; write it in the spec exactly as the input does",
           excerpt(name), excerpt(other->second));
    }
  }
}

void refuseMissing(const ColumnNames& wanted, const ColumnNames& stored) {
  for (const auto& name : wanted) {
    if (!stored.contains(name)) {
      fail(ErrorKind::InvalidInput,
           "The spec reads [{}], which none of the segments has; correct the name, or set "
           "ioConfig.allowMissingColumns to read it as null",
           excerpt(name));
    }
  }
}

}  // namespace henge
