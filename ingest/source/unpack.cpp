#include "ingest/source/unpack.hpp"

#include "ingest/source/packing/archive_reader.hpp"
#include "ingest/source/packing/decompress.hpp"

namespace henge {
namespace {

/// A tar.gz of gzip files has three. Without a limit, a file that contains itself would never end.
constexpr std::size_t kMaxPackingLayers = 4;

class UnpackedFile final : public Unpacked {
 public:
  explicit UnpackedFile(const InputFile& file) : name_(file.name), stored_(file.open()) {}

  std::optional<std::string> nextMember() override {
    member_.reset();
    if (stored_ && enter(std::move(stored_), name_, 0)) {
      return name_;
    }
    while (!archives_.empty()) {
      auto& reader = *archives_.back().reader;
      auto name = reader.nextFile();
      if (!name) {
        archives_.pop_back();
      } else if (enter(reader.openFile(), *name, archives_.back().layers)) {
        return name;
      }
    }
    return std::nullopt;
  }

  std::size_t read(std::span<char> buffer) override { return member_ ? member_->read(buffer) : 0; }

 private:
  struct OpenArchive {
    std::unique_ptr<ArchiveReader> reader;
    /// Around its files.
    std::size_t layers;
  };

  /// Takes off compression. True if that leaves a member to read, and false if it leaves an archive.
  bool enter(std::unique_ptr<ByteStream> stream, const std::string& name, std::size_t layers) {
    auto found = recognise(std::move(stream), name, name);
    while (found.packing != Packing::None) {
      if (++layers > kMaxPackingLayers) {
        fail(ErrorKind::ResourceLimit, "[{}] is packed in more than the limit of {} layers", name,
             kMaxPackingLayers);
      }
      if (found.packing == Packing::Zip || found.packing == Packing::Tar) {
        archives_.push_back(
            {std::make_unique<ArchiveReader>(found.packing, std::move(found.stream), name), layers});
        return false;
      }
      found = recognise(decompress(found.packing, std::move(found.stream), name), found.innerName, name);
    }
    member_ = std::move(found.stream);
    return true;
  }

  std::string name_;
  /// Null once begun.
  std::unique_ptr<ByteStream> stored_;
  /// Each is a file of the one before.
  std::vector<OpenArchive> archives_;
  std::unique_ptr<ByteStream> member_;
};

}  // namespace

std::unique_ptr<Unpacked> unpack(const InputFile& file) {
  return std::make_unique<UnpackedFile>(file);
}

}  // namespace henge
