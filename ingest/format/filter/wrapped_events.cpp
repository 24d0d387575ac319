#include "ingest/format/filter/wrapped_events.hpp"

#include <fmt/format.h>

#include "ingest/format/json/event_bounds.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxKeyBytes = kKiB;
constexpr std::size_t kMaxEventLists = 20;
constexpr std::size_t kMaxWrapperMembers = 100;

/// Follows the nesting of JSON, a letter at a time.
class JsonPlace {
 public:
  /// Says whether the letter is outside quotes.
  bool take(char letter) {
    if (isQuoted_) {
      isQuoted_ = isEscaped_ || letter != '"';
      isEscaped_ = !isEscaped_ && letter == '\\';
      if (isQuoted_ && listDepth_ == 0 && text_.size() < kMaxKeyBytes) {
        text_ += letter;
      }
      return false;
    }
    if (letter == '"') {
      isQuoted_ = true;
      text_.clear();
    } else if (letter == '[' || (letter == '{' && (listDepth_ > 0 || keys_.size() == kMaxEventDepth))) {
      ++listDepth_;
    } else if (listDepth_ > 0) {
      listDepth_ -= letter == ']' || letter == '}' ? 1 : 0;
    } else if (letter == '{') {
      keys_.emplace_back();
    } else if (letter == '}' && !keys_.empty()) {
      keys_.pop_back();
    } else if (letter == ':' && !keys_.empty()) {
      keys_.back() = text_;
    }
    return true;
  }

  [[nodiscard]] bool isOutside() const { return keys_.empty() && listDepth_ == 0; }
  /// How many brackets and braces are open, from the outermost list on.
  [[nodiscard]] std::size_t listDepth() const { return listDepth_; }
  /// Of the outermost list.
  [[nodiscard]] std::string name() const { return fmt::to_string(fmt::join(keys_, ".")); }

 private:
  std::vector<std::string> keys_;
  std::string text_;
  std::size_t listDepth_ = 0;
  bool isQuoted_ = false;
  bool isEscaped_ = false;
};

class UnwrappedStream final : public FilteredStream {
 public:
  UnwrappedStream(ByteStream& source, std::string name, std::string list)
      : FilteredStream(source), name_(std::move(name)), list_(std::move(list)) {}

 private:
  std::string convert(std::string_view piece, bool isLast) override {
    std::string kept;
    for (const char letter : piece) {
      const bool isBare = place_.take(letter);
      isInList_ = isInList_ && place_.listDepth() > 0;
      if (isInList_ || isLineEnd(letter)) {
        kept += letter;
      } else if (isBare && letter == '[' && place_.listDepth() == 1 && place_.name() == list_) {
        isInList_ = true;
        hasList_ = true;
        kept += std::exchange(hasAnyList_, true) ? ',' : '[';
      } else if (isBare && letter == '}' && place_.isOutside() && !std::exchange(hasList_, false)) {
        failForLackOfList();
      }
    }
    if (isLast && !place_.isOutside()) {
      fail(ErrorKind::InvalidInput, "The JSON object in [{}] is not closed; is the file cut short?", name_);
    }
    hasText_ = hasText_ || !trim(withoutByteOrderMark(piece)).empty();
    if (isLast && hasText_ && !hasAnyList_) {
      failForLackOfList();
    }
    return isLast && hasAnyList_ ? kept + ']' : kept;
  }

  [[noreturn]] void failForLackOfList() const {
    fail(ErrorKind::InvalidInput, "[{}] has JSON without the list [{}]; check eventsAt", name_,
         excerpt(list_));
  }

  std::string name_;
  std::string list_;
  JsonPlace place_;
  bool isInList_ = false;
  /// In the object that is being read.
  bool hasList_ = false;
  bool hasAnyList_ = false;
  bool hasText_ = false;
};

void noteInWrapper(const JsonPlace& place, char last, char letter, EventWrapper& wrapper) {
  if (letter == '{' && last == '[' && place.listDepth() == 2 && wrapper.lists.size() < kMaxEventLists) {
    wrapper.lists.push_back(place.name());
  } else if (letter == ':' && place.listDepth() == 0 && wrapper.members.size() < kMaxWrapperMembers) {
    wrapper.members.push_back(place.name());
  }
}

}  // namespace

EventWrapper findEventWrapper(ByteStream& stream) {
  EventWrapper wrapper;
  JsonPlace place;
  bool hasBegun = false;
  std::string piece(64 * kKiB, '\0');
  for (char last = 0; !piece.empty();) {
    piece.resize(stream.read(piece));
    for (const char letter : hasBegun ? piece : withoutByteOrderMark(piece)) {
      if (letter == ' ' || letter == '\t' || isLineEnd(letter)) {
        place.take(letter);
        continue;
      }
      if (place.isOutside() && (std::exchange(hasBegun, true) || letter != '{')) {
        return {};
      }
      if (place.take(letter)) {
        noteInWrapper(place, last, letter, wrapper);
      }
      last = letter;
    }
  }
  return place.isOutside() ? wrapper : EventWrapper();
}

StreamFilter unwrappingFilter(const std::string& list) {
  return [list](ByteStream& source, const std::string& name) {
    return std::make_unique<UnwrappedStream>(source, name, list);
  };
}

}  // namespace henge
