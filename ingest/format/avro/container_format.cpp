// Druid's avro_ocf. One thread cuts a file into its blocks, and any other decompresses and decodes them.
#include "ingest/format/avro/avro_format.hpp"
#include "ingest/format/avro/codecs.hpp"
#include "ingest/format/avro/container.hpp"
#include "ingest/format/avro/records.hpp"

namespace henge::avro {
namespace {

/// Compressed blocks are gathered as if they grew by this much.
constexpr std::size_t kUsualGrowth = 8;
constexpr std::int64_t kRecordsBetweenChecks = 4096;

/// What a container's header comes to.
struct Decoding {
  Decoding(const Container& container, const Schema& writer, const Schema* reader, Options options)
      : plan(writer, reader != nullptr ? *reader : writer, options), codec(codecNamed(container.codec())) {}

  Plan plan;
  Codec codec;
};

/// `place` moves on by `step` with each record.
void decodeBlock(const StoredBlock& block, const Decoding& decoding, EventPlace& place, std::int64_t step,
                 JsonEvents& events, const WorkContext& work) {
  Reservation memory(work.memory, "Decompressing an Avro block");
  const auto plain = decoding.codec != nullptr ? decoding.codec(block.bytes, memory) : Buffer<char>();
  ByteReader bytes(decoding.codec != nullptr ? std::string_view(plain.data(), plain.size()) : block.bytes);
  for (std::int64_t record = 0; record < block.records; ++record, place.number += step) {
    if (record % kRecordsBetweenChecks == 0) {
      work.throwIfStopped();
    }
    deliver(readDatum(decoding.plan, bytes), place, events);
  }
  if (bytes.remaining() > 0) {
    fail(ErrorKind::Corrupt, "A block is longer than its records");
  }
}

/// Why the data cannot be read. Rethrows an error that is no fault of the data.
std::string describeFault(const Error& error) {
  if (error.kind() == ErrorKind::Corrupt) {
    return "It is damaged";
  }
  if (error.kind() != ErrorKind::InvalidInput) {
    throw Error(error);
  }
  return error.what();
}

class ContainerFormat final : public InputFormat {
 public:
  explicit ContainerFormat(const JsonField& field)
      : settings_(readSettings(field)),
        reader_(field["schema"].present() ? readSchema(field["schema"]) : nullptr) {}

  [[nodiscard]] BlockReader readFile(ByteStream& stream, std::string name, std::size_t blockBytes,
                                     const FormatContext& context) const override {
    return [file = std::make_shared<File>(*this, stream, excerpt(name, 1000), context), blockBytes] {
      return file->next(blockBytes);
    };
  }

  [[nodiscard]] MessageParser readMessages(EventSink& sink, const FormatContext& context) const override {
    return [this, &sink, context, events = std::make_shared<JsonEvents>(sink, settings_.flatten),
            last = LastHeader()](std::string_view message, const EventPlace& place) mutable {
      try {
        readMessage(message, place, last, *events, context);
      } catch (const Error& error) {
        rejectMessage(message, place, "Cannot read the message as Avro. " + describeFault(error), sink);
      }
    };
  }

 private:
  /// The messages of a topic mostly have the same one.
  struct LastHeader {
    std::string text;
    std::shared_ptr<const Decoding> decoding;
  };

  class File {
   public:
    File(const ContainerFormat& format, ByteStream& stream, std::string name, FormatContext context)
        : format_(format), stream_(stream), name_(std::move(name)), context_(std::move(context)) {}

    std::optional<EventBlock> next(std::size_t blockBytes) {
      const auto blocks = std::make_shared<std::vector<StoredBlock>>();
      const auto first = records_ + 1;
      const auto bytes = fault_ ? 0 : gather(*blocks, blockBytes);
      // The blocks before a fault come first, for those who want only a file's start.
      if (blocks->empty() && fault_) {
        fail(ErrorKind::InvalidInput, "Cannot read [{}] as Avro. {}", name_, *fault_);
      }
      if (blocks->empty()) {
        return std::nullopt;
      }
      return EventBlock{bytes, [&format = format_, blocks, first, decoding = decoding_, name = name_,
                                source = name_ + ", record", work = context_.work](EventSink& sink) {
                          JsonEvents events(sink, format.settings_.flatten);
                          EventPlace place{source, first};
                          try {
                            for (const auto& block : *blocks) {
                              decodeBlock(block, *decoding, place, 1, events, work);
                            }
                          } catch (const Error& error) {
                            fail(ErrorKind::InvalidInput, "Cannot read [{}] as Avro at record {}. {}", name,
                                 place.number, describeFault(error));
                          }
                        }};
    }

   private:
    /// Gives the bytes gathered.
    std::size_t gather(std::vector<StoredBlock>& blocks, std::size_t blockBytes) {
      std::size_t bytes = 0;
      try {
        if (!container_) {
          container_.emplace([this](std::span<char> buffer) { return stream_.read(buffer); },
                             context_.work.memory);
          decoding_ = format_.decodingOf(*container_, context_);
        }
        while (auto block = container_->next()) {
          context_.work.throwIfStopped();
          records_ += block->records;
          bytes += block->bytes.size();
          blocks.push_back(std::move(*block));
          if ((bytes + (blocks.size() * sizeof(StoredBlock))) *
                  (decoding_->codec != nullptr ? kUsualGrowth : 1) >=
              blockBytes) {
            break;
          }
        }
      } catch (const Error& error) {
        fault_ = describeFault(error);
      }
      return bytes;
    }

    const ContainerFormat& format_;
    ByteStream& stream_;
    std::string name_;
    FormatContext context_;
    std::optional<Container> container_;
    std::shared_ptr<const Decoding> decoding_;
    std::int64_t records_ = 0;
    std::optional<std::string> fault_;
  };

  /// Null if the container has no bytes.
  [[nodiscard]] std::shared_ptr<const Decoding> decodingOf(const Container& container,
                                                           const FormatContext& context) const {
    if (container.schema().empty()) {
      return nullptr;
    }
    auto decoding = std::make_shared<const Decoding>(container, Schema(container.schema()), reader_.get(),
                                                     settings_.options);
    refuseDaysAsTime(decoding->plan, context);
    return decoding;
  }

  void readMessage(std::string_view message, EventPlace place, LastHeader& last, JsonEvents& events,
                   const FormatContext& context) const {
    const auto read = [&](std::span<char> buffer) {
      const auto count = message.copy(buffer.data(), buffer.size());
      message.remove_prefix(count);
      return count;
    };
    Container container(read, context.work.memory);
    if (auto header = container.codec() + container.schema(); header != last.text) {
      last = {std::move(header), decodingOf(container, context)};
    }
    while (const auto block = container.next()) {
      decodeBlock(*block, *last.decoding, place, 0, events, context.work);
    }
  }

  Settings settings_;
  /// Null to read each container with its own schema.
  std::shared_ptr<const Schema> reader_;
};

}  // namespace
}  // namespace henge::avro

namespace henge {

InputFormatPtr readAvroFormat(const JsonField& field, FormatUse /*use*/) {
  return std::make_shared<avro::ContainerFormat>(field);
}

}  // namespace henge
