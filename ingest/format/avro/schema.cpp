#include "ingest/format/avro/schema.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include <avro.h>

namespace henge::avro {
namespace {

/// While it lives, it owns all that libavro allocates, which leaks parts of a schema that it refuses.
class LibavroHeap {
 public:
  LibavroHeap() { avro_set_allocator(resize, &blocks_); }
  LibavroHeap(const LibavroHeap&) = delete;
  LibavroHeap& operator=(const LibavroHeap&) = delete;
  ~LibavroHeap() {
    AVRO_CURRENT_ALLOCATOR = before_;
    std::ranges::for_each(blocks_, std::free);
  }

 private:
  static void* resize(void* owned, void* block, std::size_t /*oldBytes*/, std::size_t bytes) {
    auto& blocks = *static_cast<std::set<void*>*>(owned);
    blocks.erase(block);
    if (bytes == 0) {
      std::free(block);
      return nullptr;
    }
    return *blocks.insert(std::realloc(block, bytes)).first;
  }

  avro_allocator_state before_ = AVRO_CURRENT_ALLOCATOR;
  std::set<void*> blocks_;
};

Kind kindOf(avro_schema_t parsed) {
  static const std::map<avro_type_t, Kind> kKinds{
      {AVRO_NULL, Kind::Null},     {AVRO_BOOLEAN, Kind::Boolean}, {AVRO_INT32, Kind::Int},
      {AVRO_INT64, Kind::Long},    {AVRO_FLOAT, Kind::Float},     {AVRO_DOUBLE, Kind::Double},
      {AVRO_STRING, Kind::String}, {AVRO_BYTES, Kind::Bytes},     {AVRO_FIXED, Kind::Fixed},
      {AVRO_ENUM, Kind::Enum},     {AVRO_ARRAY, Kind::Array},     {AVRO_MAP, Kind::Map},
      {AVRO_RECORD, Kind::Record}, {AVRO_UNION, Kind::Union}};
  return kKinds.at(avro_typeof(parsed));
}

std::string withoutNamespace(const std::string& name) {
  return name.substr(name.rfind('.') + 1);
}

JsonDocument documentHolding(std::string_view schema) {
  try {
    return JsonDocument(fmt::format(R"({{"schema": {}}})", schema));
  } catch (const Error&) {
    fail(ErrorKind::InvalidInput, "The Avro schema is not JSON of at most {} levels",
         JsonDocument::kMaxDepth);
  }
}

}  // namespace

// libavro keeps no aliases, defaults or logical types, so the JSON is walked beside its tree.
Schema::Schema(std::string_view json) : document_(documentHolding(json)) {
  // libavro's allocator and its last error are shared by all threads.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  LibavroHeap heap;
  avro_schema_t parsed = nullptr;
  if (avro_schema_from_json_length(json.data(), json.size(), &parsed) != 0) {
    fail(ErrorKind::InvalidInput, "The Avro schema is not valid: {}", excerpt(avro_strerror(), 500));
  }
  add(parsed, document_.root()["schema"]);
  added_.clear();
}

const Type* Schema::add(avro_schema_t parsed, const JsonField& json) {
  while (is_avro_link(parsed)) {
    parsed = avro_schema_link_target(parsed);
  }
  if (const auto known = added_.find(parsed); known != added_.end()) {
    return known->second;
  }
  auto& type = types_.emplace_back(Type{kindOf(parsed), withoutNamespace(avro_schema_type_name(parsed))});
  if (is_avro_named_type(parsed)) {
    added_.emplace(parsed, &type);
    std::ranges::transform(json["aliases"].texts(), std::back_inserter(type.aliases), withoutNamespace);
  }
  type.logical = readLogicalType(json);
  addMembers(type, parsed, json);
  return &type;
}

void Schema::addMembers(Type& type, avro_schema_t parsed, const JsonField& json) {
  if (type.kind == Kind::Fixed) {
    type.fixedBytes = static_cast<std::size_t>(json["size"].integer(0));
  } else if (type.kind == Kind::Enum) {
    type.symbols = json["symbols"].texts();
    type.fallbackSymbol = json["default"].present() ? std::optional(json["default"].text()) : std::nullopt;
  } else if (type.kind == Kind::Array) {
    type.members = {add(avro_schema_array_items(parsed), json["items"])};
  } else if (type.kind == Kind::Map) {
    type.members = {add(avro_schema_map_values(parsed), json["values"])};
  } else if (type.kind == Kind::Union) {
    for (int index = 0; const auto& branch : json.items()) {
      type.members.push_back(add(avro_schema_union_branch(parsed, index++), branch));
    }
  } else if (type.kind == Kind::Record) {
    for (int index = 0; const auto& field : json["fields"].items()) {
      const auto* member = add(avro_schema_record_field_get_by_index(parsed, index++), field["type"]);
      const bool hasDefault = std::ranges::count(field.keys(), "default") > 0;
      type.fields.push_back({field["name"].text(), member, field["aliases"].texts(),
                             hasDefault ? std::optional(field["default"]) : std::nullopt});
    }
  }
}

}  // namespace henge::avro
