// Reads the files of an external table, on all cores.
#pragma once

#include "ingest/format/input_format.hpp"
#include "ingest/sql/external_rows.hpp"
#include "query/engine/execution.hpp"

namespace henge {

/// Gives a plan's rows a chunk at a time. Not called again after the last.
using ChunkReader = std::function<Chunk()>;

/// Not thread-safe.
class ExternalInput {
 public:
  /// Takes what each block adds to the task's counts, in the order of the input. It may throw.
  using Counter = std::function<void(const RowReport&)>;

  /// Only reads the specs, and throws SqlError. The table must outlive this.
  explicit ExternalInput(const sql::ExternalTable& table);

  /// One pass over the files; a plan may make several, and each block is counted once. `steps` reads an
  /// Exchange a row at a time, and is run where the rows are parsed. This and the context must outlive the
  /// reader, and every pass needs the same `blockBytes`.
  ChunkReader read(Plan steps, const QueryState& state, const IngestContext& context, std::size_t blockBytes,
                   Counter count);

 private:
  class Pass;

  const sql::ExternalTable& table_;
  InputSource source_;
  InputFormatPtr format_;
  /// Listed once, so that all passes read the same.
  std::optional<std::vector<InputFile>> files_;
  std::size_t countedBlocks_ = 0;
};

}  // namespace henge
