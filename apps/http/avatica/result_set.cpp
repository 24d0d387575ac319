#include "apps/http/avatica/result_set.hpp"

#include "apps/http/staged_opening.hpp"

namespace henge::http::avatica {
namespace {

constexpr std::uint64_t kLeastFrameRows = 100;
constexpr std::uint64_t kMostFrameRows = 5000;
constexpr Millis kFramePatience = 5s;

}  // namespace

ResultSet::ResultSet(const InquiryPtr& inquiry, const PlannedSql& planned,
                     std::optional<std::uint64_t> maxRows)
    : gateway_(inquiry->gateway()),
      cursor_(inquiry, planned.timeout, planned.options),
      format_(std::make_shared<RowFormat>(RowFormat{planned.query.outputs, planned.settings.zone})),
      rowsAllowed_(maxRows.value_or(UINT64_MAX)),
      memory_(gateway_.services().memory, "A JDBC result set") {}

template <class T>
Callback<std::decay_t<T>> ResultSet::whenDone(void (ResultSet::*next)(T)) {
  return [this, alive = shared_from_this(), next](Result<std::decay_t<T>> result) {
    if (failure_) {
      return;
    }
    try {
      (this->*next)(std::move(result.value()));
      advance();
    } catch (...) {
      close(currentError());
    }
  };
}

void ResultSet::open(sql::PlannedQuery query) {
  openInStages(cursor_, std::move(query.plan), std::move(query.stages), whenDone(&ResultSet::started));
}

void ResultSet::started(QueryStart start) {
  if (const auto* refused = std::get_if<RefusedQuery>(&start)) {
    throw Error(ErrorKind::TooMany, refused->reason);
  }
  awaitsBroker_ = false;
}

void ResultSet::fetched(Chunk chunk) {
  awaitsBroker_ = false;
  for (auto& [table, origin] : chunk.rows) {
    const auto rows = std::min<std::uint64_t>(table.rows, rowsAllowed_);
    if (rows > 0) {
      rowsAllowed_ -= rows;
      heldBytes_ += table.decodedBytes();
      tables_.push_back({std::move(table), 0, rows});
    }
  }
  if (!chunk.last && rowsAllowed_ == 0) {
    cursor_.close();
  }
  isRunning_ = !chunk.last && rowsAllowed_ > 0;
  if (!isRunning_) {
    cursor_.inquiry().leavePlace();
  }
  memory_.resize(heldBytes_);
}

void ResultSet::expectOffset(std::uint64_t offset) const {
  if (failure_) {
    throw Error(*failure_);
  }
  if (offset != offset_) {
    fail(ErrorKind::InvalidInput, "A result set is read forwards only: its next row is at offset {}, not {}",
         offset_, offset);
  }
}

void ResultSet::read(std::uint64_t offset, std::optional<std::uint64_t> wantedRows, std::stop_token abandoned,
                     Callback<Frame> then) {
  expectOffset(offset);
  if (reader_) {
    fail(ErrorKind::Conflict, "Another request is already reading this result set");
  }
  const auto giveUp = [this, alive = shared_from_this(), abandoned = std::move(abandoned)] {
    abandoned.stop_requested() ? close({ErrorKind::Cancelled, "The client went away"})
                               : answer(Frame{frameOf(offset_, {}, false)});
  };
  reader_ = {std::clamp(wantedRows.value_or(kMostFrameRows), kLeastFrameRows, kMostFrameRows),
             std::move(then), gateway_.after(kFramePatience, giveUp)};
  advance();
}

void ResultSet::advance() {
  if (isRunning_ && !awaitsBroker_ && heldBytes_ < kChunkBytes) {
    awaitsBroker_ = true;
    cursor_.fetch(whenDone(&ResultSet::fetched));
  }
  if (reader_ && !isWriting_ && (!tables_.empty() || !isRunning_)) {
    write();
  }
}

void ResultSet::write() {
  isWriting_ = true;
  gateway_.cancel(reader_->patience);
  std::vector<TableSlice> slices;
  auto wanted = reader_->wantedRows;
  for (auto held = tables_.begin(); held != tables_.end() && wanted > 0; ++held) {
    slices.push_back({held->table, held->first, std::min(held->rows, wanted)});
    wanted -= slices.back().rows;
  }
  gateway_.offload(
      gateway_.services().runtime.drivers(),
      [slices = std::move(slices), format = format_] { return writeRows(slices, *format); },
      whenDone(&ResultSet::written));
}

void ResultSet::written(const WrittenRows& rows) {
  isWriting_ = false;
  for (auto left = rows.rows; left > 0;) {
    auto& held = tables_.front();
    const auto taken = std::min(left, held.rows);
    left -= taken;
    held.first += taken;
    held.rows -= taken;
    if (held.rows == 0) {
      heldBytes_ -= held.table.decodedBytes();
      tables_.pop_front();
    }
  }
  memory_.resize(heldBytes_);
  const auto offset = std::exchange(offset_, offset_ + rows.rows);
  Frame frame{frameOf(offset, rows, isDone()), isDone()};
  cursor_.inquiry().record().bytes += frame.json.size();
  if (frame.done) {
    cursor_.inquiry().finish();
  }
  answer(std::move(frame));
}

void ResultSet::answer(Result<Frame> frame) {
  if (const auto reader = std::exchange(reader_, std::nullopt)) {
    gateway_.cancel(reader->patience);
    reader->then(std::move(frame));
  }
}

void ResultSet::close(const Error& reason) {
  if (failure_) {
    return;
  }
  failure_ = reason;
  cursor_.inquiry().finish(reason);
  if (std::exchange(isRunning_, false)) {
    cursor_.close();
  }
  tables_.clear();
  memory_.resize(0);
  answer(reason);
}

void ResultSet::offerPlace(const Error& reason) {
  if (cursor_.inquiry().isPlaceWanted()) {
    close(reason);
  } else if (isRunning_) {
    cursor_.offerPlace([alive = shared_from_this(), reason] { alive->close(reason); });
  }
}

}  // namespace henge::http::avatica
