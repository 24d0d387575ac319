// Reads files one after another, unpacked, as blocks of events. Not thread-safe.
#pragma once

#include "ingest/format/input_format.hpp"
#include "ingest/source/unpack.hpp"

namespace henge {

class InputBlocks {
 public:
  /// The format must outlive this and the blocks.
  InputBlocks(std::vector<InputFile> files, const InputFormat& format, FormatContext context,
              std::size_t blockBytes)
      : files_(std::move(files)), format_(format), context_(std::move(context)), blockBytes_(blockBytes) {}

  /// Null at the end.
  std::optional<EventBlock> next() {
    while (true) {
      if (auto block = reader_ ? reader_() : std::nullopt) {
        return block;
      }
      reader_ = nullptr;
      if (auto member = file_ ? file_->nextMember() : std::nullopt) {
        reader_ = format_.readFile(*file_, std::move(*member), blockBytes_, context_);
      } else if (file_.reset(); opened_ < files_.size()) {
        file_ = unpack(files_[opened_++]);
      } else {
        return std::nullopt;
      }
    }
  }

 private:
  std::vector<InputFile> files_;
  const InputFormat& format_;
  FormatContext context_;
  std::size_t blockBytes_;
  std::size_t opened_ = 0;
  std::unique_ptr<Unpacked> file_;
  BlockReader reader_;
};

}  // namespace henge
