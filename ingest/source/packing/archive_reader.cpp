#include "ingest/source/packing/archive_reader.hpp"

#include <clocale>

#include <archive.h>
#include <archive_entry.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace henge {
namespace {

/// The record that ends a zip. A comment follows it.
struct ZipEnd {
  static constexpr std::string_view kSignature = "PK\5\6";
  static constexpr std::size_t kEntriesAt = 10;
  static constexpr std::size_t kCommentSizeAt = 20;
  static constexpr std::size_t kBytes = 22;
};

constexpr std::size_t kArchiveReadBytes = 256 * kKiB;
/// libarchive may be a whole read past a header, which is shorter than another.
constexpr std::size_t kArchiveTailBytes = 3 * kArchiveReadBytes;

/// Null if the record is not all there.
std::optional<std::uint16_t> entriesListedIn(std::string_view tail) {
  const auto record = tail.substr(std::min(tail.rfind(ZipEnd::kSignature), tail.size()));
  if (record.size() < ZipEnd::kBytes ||
      record.size() < ZipEnd::kBytes + loadUnaligned<std::uint16_t>(&record[ZipEnd::kCommentSizeAt])) {
    return std::nullopt;
  }
  return loadUnaligned<std::uint16_t>(&record[ZipEnd::kEntriesAt]);
}

/// libarchive converts names to the thread's locale, and in the C locale drops those that are not ASCII.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(kUtf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(previous_); }

 private:
  locale_t previous_;
};

bool isLitter(std::string_view path) {
  const auto name = path.substr(path.rfind('/') + 1);
  return path.starts_with("__MACOSX/") || name.starts_with("._") || name == ".DS_Store" ||
         name == "Thumbs.db" || name == "desktop.ini";
}

}  // namespace

class ArchiveReader::FileStream final : public ByteStream {
 public:
  explicit FileStream(ArchiveReader& reader) : reader_(reader) {}

  std::size_t read(std::span<char> buffer) override {
    std::size_t filled = 0;
    while (filled < buffer.size() && !reader_.fileEnded_) {
      const auto count = archive_read_data(reader_.archive_.get(), &buffer[filled], buffer.size() - filled);
      if (count < 0) {
        reader_.failWithReason();
      }
      filled += count;
      reader_.fileEnded_ = count == 0;
    }
    return filled;
  }

 private:
  ArchiveReader& reader_;
};

ArchiveReader::ArchiveReader(Packing packing, std::unique_ptr<ByteStream> stored, std::string name)
    : packing_(packing),
      stored_(std::move(stored)),
      name_(std::move(name)),
      held_(kArchiveReadBytes),
      archive_(archive_read_new(), archive_read_free) {
  if (packing == Packing::Zip) {
    archive_read_support_format_zip_streamable(archive_.get());
  } else {
    archive_read_support_format_tar(archive_.get());
    archive_read_set_options(archive_.get(), "read_concatenated_archives");
  }
  const auto supply = [](archive*, void* context, const void** bytes) -> la_ssize_t {
    auto& reader = *static_cast<ArchiveReader*>(context);
    try {
      const auto piece = reader.readStored();
      *bytes = piece.data();
      return std::ssize(piece);
    } catch (...) {
      reader.storedFailure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  if (archive_read_open(archive_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) {
    failWithReason();
  }
}

std::optional<std::string> ArchiveReader::nextFile() {
  const Utf8Locale locale;
  while (true) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (std::exchange(fileEnded_, false) && packing_ == Packing::Zip && status >= ARCHIVE_OK) {
      checkNothingSkipped();
    }
    if (status == ARCHIVE_EOF) {
      checkEnd();
      return std::nullopt;
    }
    if (status != ARCHIVE_OK || archive_entry_pathname(entry) == nullptr) {
      failWithReason();
    }
    ++entries_;
    if (const std::string_view path = archive_entry_pathname(entry); isWanted(entry, path)) {
      ++files_;
      return fmt::format("{}!{}", name_, excerpt(path, kKiB));
    }
  }
}

std::unique_ptr<ByteStream> ArchiveReader::openFile() {
  return std::make_unique<FileStream>(*this);
}

std::span<const char> ArchiveReader::readStored() {
  const std::string_view piece(held_.data(), stored_->read(held_));
  storedBytes_ += piece.size();
  tail_ += piece;
  tail_.erase(0, tail_.size() - std::min(tail_.size(), kArchiveTailBytes));
  return piece;
}

bool ArchiveReader::isWanted(archive_entry* entry, std::string_view path) const {
  if (archive_entry_filetype(entry) == AE_IFDIR && archive_entry_size(entry) > 0) {
    failAsDamaged(name_, "a folder in it holds data of its own");
  }
  if (archive_entry_filetype(entry) == AE_IFDIR || isLitter(path)) {
    return false;
  }
  if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr) {
    fail(ErrorKind::InvalidInput, "[{}] in [{}] is a link or a device; pack the file itself", excerpt(path),
         name_);
  }
  if (archive_entry_is_encrypted(entry) != 0) {
    fail(ErrorKind::InvalidInput, "[{}] is encrypted; pack it without a password", name_);
  }
  return true;
}

/// A zip entry whose header wrongly says that it is empty passes its CRC, and libarchive then skips its data.
void ArchiveReader::checkNothingSkipped() const {
  const auto back = storedBytes_ - archive_read_header_position(archive_.get());
  if (back > tail_.size() || !std::string_view(tail_).substr(tail_.size() - back).starts_with("PK")) {
    failAsDamaged(name_, "it holds data that belongs to no file");
  }
}

/// libarchive passes over a zip entry whose header is damaged, and lets a tar end after any entry.
void ArchiveReader::checkEnd() {
  while (!readStored().empty()) {
  }
  if (packing_ == Packing::Zip) {
    // Past 16 bits, writers give either the highest number or the low bits.
    const auto listed = entriesListedIn(tail_);
    if (listed != static_cast<std::uint16_t>(entries_) && listed != UINT16_MAX) {
      failAsDamaged(name_, "its entries are not those that its end lists");
    }
  } else if (archive_filter_bytes(archive_.get(), 0) == archive_read_header_position(archive_.get())) {
    failAsDamaged(name_, "its end mark is missing");
  }
  if (files_ == 0) {
    fail(ErrorKind::InvalidInput, "The archive [{}] holds no files", name_);
  }
}

void ArchiveReader::failWithReason() {
  if (storedFailure_) {
    std::rethrow_exception(storedFailure_);
  }
  const char* const reported = archive_error_string(archive_.get());
  const auto reason = excerpt(trim(reported == nullptr ? "it ends too soon" : reported));
  if (reason.starts_with("Unsupported")) {
    fail(ErrorKind::InvalidInput, "Cannot unpack [{}]: {}", name_, reason);
  }
  failAsDamaged(name_, reason);
}

}  // namespace henge
