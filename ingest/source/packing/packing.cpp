#include "ingest/source/packing/packing.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ingest/source/peeked_stream.hpp"

namespace henge {
namespace {

/// A tar header, which holds the last of the signatures.
constexpr std::size_t kHeadBytes = 512;

struct Signature {
  Packing packing;
  std::string_view extension;
  /// A question mark stands for any byte.
  std::string_view bytes;
  std::size_t offset = 0;

  /// As far as the head goes.
  [[nodiscard]] bool agreesWith(std::string_view head) const {
    const auto present = head.substr(std::min(offset, head.size()), bytes.size());
    return std::ranges::equal(present, bytes.substr(0, present.size()),
                              [](char found, char wanted) { return wanted == '?' || found == wanted; });
  }
};

constexpr std::array kSignatures{
    Signature{Packing::Gzip, ".gz", "\x1F\x8B"},
    Signature{Packing::Gzip, ".tgz", "\x1F\x8B"},
    Signature{Packing::Bzip2, ".bz2", "BZh?1AY&SY"},
    Signature{Packing::Bzip2, ".bz2", "BZh?\x17rE8P\x90"},  // Of no bytes.
    Signature{Packing::Xz, ".xz", "\xFD\x37zXZ"},
    Signature{Packing::Zstd, ".zst", "(\xB5/\xFD"},
    Signature{Packing::Zstd, ".zst", "P*M\x18"},  // The skippable frame with which pzstd begins.
    Signature{Packing::Zip, ".zip", "PK\3\4"},
    Signature{Packing::Zip, ".zip", "PK\5\6"},  // Of no files.
    Signature{Packing::Tar, ".tar", "ustar", 257}};

bool couldBeText(std::string_view head) {
  return std::ranges::none_of(head, [](unsigned char byte) {
    const bool isSpace = byte >= '\t' && byte <= '\r';
    return (byte < ' ' && !isSpace) || byte == 0xFD;
  });
}

/// A workbook is a zip, whose XML would be taken for rows.
void refuseWorkbook(std::string_view head, const std::string& name) {
  const auto extension = lowerCase(name.substr(std::min(name.rfind('.'), name.size())));
  if (head.starts_with("PK\3\4") && (extension == ".xlsx" || extension == ".xlsm" || extension == ".ods")) {
    fail(ErrorKind::InvalidInput, "[{}] is a spreadsheet; save it as CSV in UTF-8", name);
  }
}

}  // namespace

RecognisedStream recognise(std::unique_ptr<ByteStream> stream, std::string_view hint,
                           const std::string& name) {
  auto peeked = std::make_unique<PeekedStream>(std::move(stream), kHeadBytes);
  const auto head = peeked->head();
  const bool isText = couldBeText(head);
  const auto isNamed = [lower = lowerCase(hint)](const Signature& signature) {
    return lower.ends_with(signature.extension);
  };
  refuseWorkbook(head, name);
  for (const auto& signature : kSignatures) {
    const bool isWhole = head.size() >= signature.offset + signature.bytes.size();
    if (signature.agreesWith(head) && (isNamed(signature) || (isWhole && !isText))) {
      hint.remove_suffix(isNamed(signature) ? signature.extension.size() : 0);
      return {signature.packing, std::move(peeked), std::string(hint)};
    }
  }
  // Text under such a name is what a download leaves when it has been decompressed on the way.
  if (!isText && std::ranges::any_of(kSignatures, isNamed)) {
    failAsDamaged(name, "it does not begin as its extension says");
  }
  return {Packing::None, std::move(peeked), std::string(hint)};
}

void failAsDamaged(const std::string& name, std::string_view reason) {
  fail(ErrorKind::InvalidInput, "[{}] is damaged or cut short: {}", name, reason);
}

}  // namespace henge
