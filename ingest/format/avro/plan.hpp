// How data that was written with one schema is read with another, by Avro's rules of resolution. Immutable.
#pragma once

#include "base/json_writer.hpp"
#include "ingest/format/avro/schema.hpp"

namespace henge::avro {

/// By their names in a spec.
struct Options {
  bool binaryAsString = false;
  bool extractUnionsByType = false;
  bool timesAsText = false;

  void writeWhole(JsonWriter& out, std::int64_t value, const LogicalType& logical) const;
  void writeBytes(JsonWriter& out, std::string_view bytes, const LogicalType& logical) const;
};

/// How to read one of the writer's types.
struct Step {
  /// A record's field, a union's branch, or an array's or a map's values.
  struct Member {
    const Step* step = nullptr;
    /// A field's name for the reader, who has no use for it if this is empty.
    std::string name{};
  };

  Kind written = Kind::Null;
  Kind read = Kind::Null;
  /// If not empty, why the reader cannot take such a value.
  std::string mismatch{};
  /// If not empty, the value goes into an object under this key, which names its branch of a union.
  std::string wrapper{};
  std::vector<Member> members{};
  /// The reader's own fields, each with its default as JSON.
  std::vector<std::pair<std::string, std::string>> defaults{};
  /// For the reader, by the writer's numbers.
  std::vector<std::optional<std::string>> symbols{};
  std::size_t fixedBytes = 0;
  /// The writer's, since it says what the stored values mean.
  LogicalType logical{};
};

class Plan {
 public:
  /// Throws InvalidInput if no record could be read. It needs neither schema afterwards.
  Plan(const Schema& writer, const Schema& reader, Options options);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  [[nodiscard]] const Step& root() const { return steps_.front(); }
  [[nodiscard]] const Options& options() const { return options_; }

 private:
  const Step* resolve(const Type& written, const Type& wanted, bool isField, std::size_t depth);
  void resolveFields(Step& step, const Type& written, const Type& read, std::size_t depth);
  void writeDefault(JsonWriter& out, const Type& type, const JsonField& value, bool isField) const;
  [[nodiscard]] std::string wrapperOf(const Type& wanted, const Type& branch, bool isField) const;

  Options options_;
  std::deque<Step> steps_;
  /// Only while it is built.
  std::map<std::tuple<const Type*, const Type*, bool>, const Step*> resolved_;
};

}  // namespace henge::avro
