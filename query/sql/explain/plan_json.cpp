// Writes steps by their lists of fields, so that a new field shows without a change here.
#include <array>

#include "base/codec.hpp"
#include "base/iso_time.hpp"
#include "base/json_writer.hpp"
#include "query/sql/explain/explain.hpp"

namespace henge::sql {
namespace {

constexpr auto kStepNames = std::to_array<std::string_view>(
    {"scan",   "exchange", "aggregate",   "fillBuckets", "compute",  "filter", "sort",
     "limit",  "values",   "readLookup",  "within",      "hashJoin", "unnest", "grandTotal",
     "expand", "project",  "countValues", "describe",    "unionAll", "window"});
static_assert(kStepNames.size() == std::variant_size_v<Plan::Step>);

class PlanWriter {
 public:
  std::string textOfPlan(const Plan& plan) {
    write(plan);
    return out_.take();
  }

 private:
  void write(const Plan& plan) {
    out_.beginObject().key("step").text(kStepNames.at(plan.step.index()));
    std::visit([this](const auto& step) { writeFields(step); }, plan.step);
    if (plan.inputs.size() == 1) {
      out_.key("input");
      write(plan.inputs[0]);
    } else if (!plan.inputs.empty()) {
      out_.key("inputs");
      write(plan.inputs);
    }
    out_.endObject();
  }

  void write(const Expr& expr) { out_.text(textOf(expr)); }
  void write(const std::string& text) { out_.text(text); }
  void write(const Value& value) { out_.value(value); }
  void write(bool flag) { out_.flag(flag); }
  void write(Millis length) { out_.integer(length.count()); }
  void write(Timestamp time) { out_.text(formatTime(time)); }
  void write(const Interval& interval) { out_.text(formatInterval(interval)); }
  void write(const Period& period) { out_.text(formatPeriod(period)); }
  void write(const Table& table) { out_.beginObject().key("rows").count(table.rows).endObject(); }
  void write(ValueType type) { out_.text(typeName(type)); }
  void write(RowOrder order) { writeChoice(order, {"stored", "oldestFirst", "newestFirst"}); }
  void write(Aggregate::Phase phase) { writeChoice(phase, {"whole", "partial", "final"}); }
  void write(NullPlace place) { writeChoice(place, {"smallest", "first", "last"}); }

  void write(Ordering ordering) {
    writeChoice(ordering,
                {"natural", "lexicographic", "numeric", "alphanumeric", "strlen", "finiteLast", "version"});
  }

  void write(WindowFunction::Kind kind) {
    writeChoice(kind, {"rowNumber", "rank", "denseRank", "percentRank", "cumeDist", "ntile", "lag", "lead",
                       "firstValue", "lastValue", "nthValue", "aggregate"});
  }

  void write(const std::map<std::string, Value>& options) {
    out_.beginObject();
    for (const auto& [name, value] : options) {
      out_.key(name).value(value);
    }
    out_.endObject();
  }

  template <class T>
  void write(const T& value) {
    if constexpr (std::is_integral_v<T>) {
      out_.token(std::to_string(value));
    } else if constexpr (codec::Optional<T>) {
      write(*value);
    } else if constexpr (codec::InstanceOf<T, std::vector>) {
      out_.beginArray();
      for (const auto& item : value) {
        write(item);
      }
      out_.endArray();
    } else {
      out_.beginObject();
      writeFields(value);
      out_.endObject();
    }
  }

  template <class Enum>
  void writeChoice(Enum choice, const std::vector<std::string_view>& names) {
    out_.text(names.at(static_cast<std::size_t>(choice)));
  }

  template <class Field>
  static std::string textOfField(const Field& field) {
    PlanWriter writer;
    if constexpr (codec::Optional<Field>) {
      if (!field) {
        return {};
      }
    }
    writer.write(field);
    return writer.out_.take();
  }

  template <class T>
  void writeFields(const T& value) {
    const T defaults{};
    boost::mp11::mp_for_each<codec::Members<T>>([&](auto member) {
      const std::string text = textOfField(value.*member.pointer);
      // The first of the kinds is no more usual than the others.
      if (text != textOfField(defaults.*member.pointer) || std::string_view(member.name) == "kind") {
        out_.key(member.name).token(text);
      }
    });
  }

  JsonWriter out_;
};

}  // namespace

std::string jsonOf(const Plan& plan) {
  return PlanWriter().textOfPlan(plan);
}

}  // namespace henge::sql
