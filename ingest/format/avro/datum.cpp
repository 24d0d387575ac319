#include "ingest/format/avro/datum.hpp"

namespace henge::avro {
namespace {

constexpr std::size_t kMaxDatumDepth = 200;
/// Nulls take no bytes, so a few bytes can stand for any number of them.
constexpr std::size_t kMaxDatumBytes = 64 * kMiB;

class DatumReader {
 public:
  DatumReader(ByteReader& bytes, const Options& options) : bytes_(bytes), options_(options) {}

  void read(const Step& step, JsonWriter& out, std::size_t depth) {
    if (!step.mismatch.empty()) {
      throw Error(ErrorKind::InvalidInput, step.mismatch);
    }
    if (depth > kMaxDatumDepth) {
      fail(ErrorKind::InvalidInput, "A record passes the limit of {} levels", kMaxDatumDepth);
    }
    if (step.wrapper.empty()) {
      readBare(step, out, depth + 1);
    } else {
      readBare(step, out.beginObject().key(step.wrapper), depth + 1);
      out.endObject();
    }
    checkSize(out.size());
  }

 private:
  static void checkSize(std::size_t bytes) {
    if (bytes > kMaxDatumBytes) {
      fail(ErrorKind::InvalidInput, "A record passes the limit of {} MiB", kMaxDatumBytes / kMiB);
    }
  }

  void readBare(const Step& step, JsonWriter& out, std::size_t depth) {
    switch (step.written) {
      case Kind::Null:
        out.null();
        break;
      case Kind::Boolean:
        out.flag(checked(bytes_.fixed<std::uint8_t>(), 2) == 1);
        break;
      case Kind::Int:
      case Kind::Long:
        if (step.read <= Kind::Long) {
          options_.writeWhole(out, whole(), step.logical);
        } else {
          writeFloating(static_cast<double>(whole()), step, out);
        }
        break;
      case Kind::Float:
        writeFloating(bytes_.fixed<float>(), step, out);
        break;
      case Kind::Double:
        writeFloating(bytes_.fixed<double>(), step, out);
        break;
      case Kind::String:
      case Kind::Bytes:
      case Kind::Fixed:
        writeText(step.written == Kind::Fixed ? taken(step.fixedBytes) : sized(), step, out);
        break;
      case Kind::Enum:
        readSymbol(step, out);
        break;
      case Kind::Array:
        readItems(step, out.beginArray(), depth).endArray();
        break;
      case Kind::Map:
        readItems(step, out.beginObject(), depth).endObject();
        break;
      case Kind::Record:
        readFields(step, out.beginObject(), depth).endObject();
        break;
      case Kind::Union: {
        const auto& branch = *step.members[checked(whole(), step.members.size())].step;
        // A union is no level of the data. One within another counts, to bound the stack.
        read(branch, out, branch.written == Kind::Union ? depth : depth - 1);
        break;
      }
    }
  }

  std::int64_t whole() { return fromZigZag(bytes_.varint()); }
  std::string_view sized() { return taken(static_cast<std::size_t>(whole())); }

  /// Checked before it is written, which may make it several times as long.
  std::string_view taken(std::size_t size) {
    const auto text = bytes_.raw(size);
    checkSize(size);
    return text;
  }

  static std::size_t checked(std::int64_t index, std::size_t count) {
    if (static_cast<std::size_t>(index) >= count) {
      fail(ErrorKind::Corrupt, "It chooses number {} of {}", index, count);
    }
    return static_cast<std::size_t>(index);
  }

  static void writeFloating(double value, const Step& step, JsonWriter& out) {
    step.read == Kind::Float ? out.floating(roundToFloat(value), ValueType::Float) : out.floating(value);
  }

  void writeText(std::string_view text, const Step& step, JsonWriter& out) const {
    if (step.read == Kind::String) {
      out.text(text);
    } else {
      options_.writeBytes(out, text, step.logical);
    }
  }

  void readSymbol(const Step& step, JsonWriter& out) {
    const auto& symbol = step.symbols[checked(whole(), step.symbols.size())];
    if (!symbol) {
      fail(ErrorKind::InvalidInput,
           "The data has a symbol that the spec's enum lacks, and that has no default");
    }
    out.text(*symbol);
  }

  JsonWriter& readItems(const Step& step, JsonWriter& out, std::size_t depth) {
    for (auto count = whole(); count != 0; count = whole()) {
      if (count < 0) {
        // The run's size in bytes, for those who skip it.
        whole();
      }
      for (; count != 0; count += count < 0 ? 1 : -1) {
        read(*step.members[0].step, step.written == Kind::Map ? out.key(sized()) : out, depth);
      }
    }
    return out;
  }

  JsonWriter& readFields(const Step& step, JsonWriter& out, std::size_t depth) {
    for (const auto& [member, name] : step.members) {
      read(*member, name.empty() ? unwanted_ : out.key(name), depth);
    }
    for (const auto& [name, json] : step.defaults) {
      out.key(name).token(json);
    }
    return out;
  }

  ByteReader& bytes_;
  const Options& options_;
  JsonWriter unwanted_;
};

}  // namespace

std::string readDatum(const Plan& plan, ByteReader& bytes) {
  JsonWriter out;
  DatumReader(bytes, plan.options()).read(plan.root(), out, 0);
  return out.take();
}

}  // namespace henge::avro
