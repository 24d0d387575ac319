// The compressions and archives that input may come in, and how each is told from plain text.
#pragma once

#include <memory>
#include <string>

#include "base/byte_stream.hpp"

namespace henge {

enum class Packing : std::uint8_t { None, Gzip, Bzip2, Xz, Zstd, Zip, Tar };

struct RecognisedStream {
  Packing packing;
  /// Gives all the bytes, from the first.
  std::unique_ptr<ByteStream> stream;
  /// The name that was given, without the extension that stands for this packing.
  std::string innerName;
};

/// Goes by the first bytes. The extension of `hint` only tells a damaged beginning from a plain file, and
/// `name` is for the error that this is.
RecognisedStream recognise(std::unique_ptr<ByteStream> stream, std::string_view hint,
                           const std::string& name);

[[noreturn]] void failAsDamaged(const std::string& name, std::string_view reason);

}  // namespace henge
