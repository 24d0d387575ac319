#include "segment/format/footer.hpp"

#include "base/codec.hpp"
#include "segment/format/sections.hpp"

namespace henge::format {
namespace {

Section findFooter(const Blob& bytes, std::string_view origin) {
  if (bytes.size() < sizeof(Trailer) ||
      !bytes.bytes().ends_with(std::string_view(kMagic.data(), kMagic.size()))) {
    SegmentFile(bytes, std::string(origin)).failDamaged("it is cut short, or is not a segment");
  }
  const auto trailer = loadUnaligned<Trailer>(bytes.bytes().data() + bytes.size() - sizeof(Trailer));
  if (trailer.version != kVersion) {
    fail(ErrorKind::Corrupt, "Segment [{}] has format version {}, and this release reads version {}", origin,
         trailer.version, kVersion);
  }
  return trailer.footer;
}

}  // namespace

Footer readFooter(const Blob& bytes, std::string_view origin) {
  return codec::decode<Footer>(SegmentFile(bytes, std::string(origin)).read(findFooter(bytes, origin)));
}

void appendFooter(ByteWriter& file, const Footer& footer) {
  const Trailer trailer{appendSection(file, codec::encode(footer))};
  file.align(kAlignment);
  file.fixed(trailer);
}

std::string withSegmentId(const Blob& bytes, std::string_view origin, std::string id) {
  auto footer = readFooter(bytes, origin);
  footer.id = std::move(id);
  ByteWriter file;
  file.raw(bytes.bytes().substr(0, findFooter(bytes, origin).offset));
  appendFooter(file, footer);
  return file.take();
}

}  // namespace henge::format
