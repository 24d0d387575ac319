// An Avro schema, as libavro checks it and resolves its names. Immutable.
#pragma once

#include <deque>
#include <map>

#include "base/json_reader.hpp"
#include "ingest/format/avro/logical_type.hpp"

struct avro_obj_t;  // NOLINT(readability-identifier-naming)

namespace henge::avro {

enum class Kind : std::uint8_t {
  Null,
  Boolean,
  // Each of these four can be read as any later one.
  Int,
  Long,
  Float,
  Double,
  String,
  Bytes,
  Fixed,
  Enum,
  Array,
  Map,
  Record,
  Union,
};

struct Type {
  struct Field {
    std::string name;
    const Type* type = nullptr;
    std::vector<std::string> aliases{};
    std::optional<JsonField> fallback{};
  };

  Kind kind = Kind::Null;
  /// Its own name without the namespace, or else that of its kind.
  std::string name{};
  std::vector<std::string> aliases{};
  /// A union's branches, or the one type of an array's or a map's values.
  std::vector<const Type*> members{};
  std::vector<Field> fields{};
  std::vector<std::string> symbols{};
  std::optional<std::string> fallbackSymbol{};
  std::size_t fixedBytes = 0;
  LogicalType logical{};
};

class Schema {
 public:
  /// Throws InvalidInput.
  explicit Schema(std::string_view json);
  Schema(const Schema&) = delete;
  Schema& operator=(const Schema&) = delete;

  [[nodiscard]] const Type& root() const { return types_.front(); }

 private:
  const Type* add(avro_obj_t* parsed, const JsonField& json);
  void addMembers(Type& type, avro_obj_t* parsed, const JsonField& json);

  JsonDocument document_;
  std::deque<Type> types_;
  /// The named types, while it is built.
  std::map<avro_obj_t*, const Type*> added_;
};

}  // namespace henge::avro
