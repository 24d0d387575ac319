#include "ingest/parse/stored_events.hpp"

#include "ingest/build/fetch_segment.hpp"
#include "ingest/parse/column_scalars.hpp"
#include "query/filter/filter.hpp"

namespace henge {
namespace {

/// Shared by the blocks of one segment.
class StoredRows {
 public:
  StoredRows(const StoredInput& input, const SegmentEntry& entry, Table table)
      : input_(input),
        entry_(entry),
        table_(std::move(table)),
        filter_(Condition(input.filter).bind(table_)),
        source_(fmt::format("segment {}, row", entry.file.id.value)) {}

  [[nodiscard]] const Table& table() const { return table_; }

  void send(Range rows, EventSink& sink) const {
    const auto columns = wantedColumns(sink);
    for (const auto inBlock : cutRange(rows, kBlockRows)) {
      auto selection = Selection::of(inBlock, table_.rows);
      filter_->narrow(selection);
      if (!selection.empty()) {
        sendSelected(columns, selection, sink);
      }
    }
  }

 private:
  struct WantedColumn {
    std::string_view name;
    ColumnPtr column;
    bool mayBeDiscovered;

    [[nodiscard]] EventField* fieldIn(EventSink& sink) const {
      return mayBeDiscovered ? sink.field(name) : sink.namedField(name);
    }
  };

  /// The others are never decoded.
  [[nodiscard]] std::vector<WantedColumn> wantedColumns(EventSink& sink) const {
    std::vector<WantedColumn> columns;
    for (const auto& [name, column] : table_.columns) {
      const bool isFirehosesMetric = input_.isFirehose && entry_.rollup.findMetric(name) != nullptr;
      WantedColumn wanted{name, nullptr, column->type() != ValueType::State && !isFirehosesMetric};
      if (input_.reads(name, entry_) && wanted.fieldIn(sink) != nullptr) {
        wanted.column = withArraysAsLists(column);
        columns.push_back(std::move(wanted));
      }
    }
    sink.forgetEvent();
    return columns;
  }

  void sendSelected(std::span<const WantedColumn> columns, const Selection& selection,
                    EventSink& sink) const {
    std::vector<ColumnScalars> scalars;
    scalars.reserve(columns.size());
    for (const auto& wanted : columns) {
      scalars.emplace_back(wanted.column->read(selection), wanted.column->dictionary());
    }
    Buffer<std::uint32_t> rows;
    selection.appendRows(rows);
    for (std::size_t at = 0; at < rows.size(); ++at) {
      for (std::size_t column = 0; column < columns.size(); ++column) {
        if (auto* field = columns[column].fieldIn(sink)) {
          const auto values = scalars[column].row(at);
          field->values.assign(values.begin(), values.end());
        }
      }
      sink.endEvent({source_, rows[at] + 1}, "");
    }
  }

  const StoredInput& input_;
  const SegmentEntry& entry_;
  Table table_;
  RowFilterPtr filter_;
  std::string source_;
};

/// The last comes first.
std::vector<Range> rangesToRead(const StoredInput& input, const SegmentEntry& segment, const Table& table) {
  const auto window = input.windows.find(segment.file.id);
  std::vector<Range> ranges;
  for (const auto& interval : intersect(
           segment.visible(), window == input.windows.end() ? input.choice.intervals : window->second)) {
    ranges.push_back(rowsWithin(table, interval));
  }
  std::erase_if(ranges, [](Range rows) { return rows.size() == 0; });
  std::ranges::reverse(ranges);
  return ranges;
}

}  // namespace

BlockReader readStoredEvents(const StoredInput& input, const SegmentEntry& segment, std::size_t blockBytes,
                             const IngestContext& context) {
  const auto rows = std::make_shared<const StoredRows>(input, segment, fetchSegment(segment.file, context));
  const auto& table = rows->table();
  const auto rowBytes = std::max<std::size_t>(1, table.decodedBytes() / std::max<std::size_t>(1, table.rows));
  const auto blockRows = static_cast<std::uint32_t>(std::max<std::size_t>(1, blockBytes / rowBytes));
  return [rows, rowBytes, blockRows,
          left = rangesToRead(input, segment, table)]() mutable -> std::optional<EventBlock> {
    if (left.empty()) {
      return std::nullopt;
    }
    auto& rest = left.back();
    const Range taken{rest.begin, rest.begin + std::min(blockRows, rest.size())};
    rest.begin = taken.end;
    if (rest.size() == 0) {
      left.pop_back();
    }
    return EventBlock{taken.size() * rowBytes, [rows, taken](EventSink& sink) { rows->send(taken, sink); }};
  };
}

}  // namespace henge
