// Where a batch's bytes come from. Everything here may block, and throws errors that name the file.
#pragma once

#include "base/byte_stream.hpp"
#include "base/json_reader.hpp"
#include "ingest/context.hpp"

namespace henge {

struct InputFile {
  /// A path or a URL, without secrets.
  std::string name;
  /// As it is stored. Null if the source does not say.
  std::optional<std::uint64_t> bytes;
  /// Gives the bytes as they are stored.
  std::function<std::unique_ptr<ByteStream>()> open;
};

/// Lists a source's files, always in the same order, and throws if there are none. The context must outlive
/// them.
using InputSource = std::function<std::vector<InputFile>(const IngestContext&)>;

/// Druid's inputSource, or the older firehose. Only reads the spec.
InputSource readInputSource(const JsonField& field);

InputFile inlineFile(std::string data);
InputSource inlineSource(std::string data);

/// The paths of index_hadoop's static inputSpec: local, hdfs:// or s3a://, with commas, globs and folders.
InputSource hadoopPathsSource(const JsonField& paths);

}  // namespace henge
