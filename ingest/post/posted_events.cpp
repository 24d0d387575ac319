#include "ingest/post/posted_events.hpp"

#include "base/json_size.hpp"
#include "ingest/format/event_size.hpp"
#include "ingest/format/json/event_bounds.hpp"
#include "ingest/format/json/json_events.hpp"
#include "ingest/post/body_text.hpp"

namespace henge {
namespace {

/// Reads objects with the parser that will make rows of them, so that the two agree on what JSON is.
class ObjectInspector final : private EventSink {
 public:
  /// Gives what is wrong with the object, or nothing.
  std::string inspect(std::string_view object) {
    datasource_.clear();
    events_.readRecord(object, {});
    return std::exchange(problem_, {});
  }

  /// Of the last object. Empty if it names none.
  [[nodiscard]] const std::string& datasource() const { return datasource_; }

 private:
  EventField* field(std::string_view name) override {
    if (name != "dataSource" && name != "feed") {
      return nullptr;
    }
    return &(names_.at(name == "feed" ? 1 : 0) = {});
  }

  void endEvent(const EventPlace& /*place*/, std::string_view /*input*/) override {
    for (const auto& name : names_) {
      if (datasource_.empty() && name.values.size() == 1 && name.values[0].kind != Scalar::Kind::Null) {
        datasource_ = name.values[0].text;
      }
    }
    forgetEvent();
  }

  void rejectEvent(const EventPlace& /*place*/, std::string_view /*input*/, std::string problem) override {
    if (problem_.empty()) {
      problem_ = std::move(problem);
    }
    forgetEvent();
  }

  void forgetEvent() override { names_ = {}; }

  JsonEvents events_{*this};
  /// The first has precedence.
  std::array<EventField, 2> names_;
  std::string datasource_;
  std::string problem_;
};

void addPostedEvent(std::vector<std::string_view>& events, std::string_view event) {
  if (events.size() == kMaxPostedEvents) {
    fail(ErrorKind::ResourceLimit, "The body has more than the limit of {} events; post it in parts",
         kMaxPostedEvents);
  }
  events.push_back(event);
}

/// Takes any run of objects and of arrays of objects. Unlike a file's reader it skips nothing: the sender
/// is there to be told.
class JsonBodyCutter {
 public:
  explicit JsonBodyCutter(std::string_view text) : text_(text), rest_(text) {}

  std::vector<std::string_view> cut() {
    while (hasMore()) {
      take('[') ? cutArray() : cutObject();
    }
    return std::move(events_);
  }

 private:
  bool hasMore() {
    // Files that were joined with cat have marks in the middle.
    for (std::size_t before = 0; before != rest_.size();) {
      before = rest_.size();
      rest_ = withoutByteOrderMark(rest_.substr(std::min(before, rest_.find_first_not_of(" \t\r\n"))));
    }
    return !rest_.empty();
  }

  bool take(char letter) {
    const bool found = hasMore() && rest_[0] == letter;
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  void cutArray() {
    for (bool isFirst = true; !take(']'); isFirst = false) {
      const bool isInPlace = isFirst || take(',');
      if (!hasMore()) {
        refuse("The array is not closed");
      }
      if (!isInPlace) {
        refuse("A comma or a closing bracket is missing");
      }
      if (rest_[0] == ']') {
        refuse("A comma must not come before a closing bracket");
      }
      cutObject();
    }
  }

  void cutObject() {
    if (rest_[0] != '{') {
      refuse(events_.empty() ? "An event must be a JSON object; lines of text need Content-Type: text/plain"
                             : "An event must be a JSON object");
    }
    const auto bounds = measureObject(rest_);
    if (bounds.end == ObjectBounds::End::TooDeep) {
      fail(ErrorKind::InvalidInput, "{} nests deeper than {} levels", nameOfNext(), kMaxEventDepth);
    }
    if (bounds.end != ObjectBounds::End::Closed) {
      refuse(bounds.end == ObjectBounds::End::Open ? "The object is cut short"
                                                   : "The object lacks a quote or a bracket");
    }
    const auto object = rest_.substr(0, bounds.length);
    if (const auto problem = inspector_.inspect(object); !problem.empty()) {
      if (countJsonValues(object) > kMaxEventValues) {
        throw Error(ErrorKind::ResourceLimit, describeTooManyValues(nameOfNext()));
      }
      const bool namesFeature = problem.find("featureSpec") != std::string::npos;
      refuse(namesFeature ? problem + ", and the body is sent as text/plain" : problem);
    }
    addPostedEvent(events_, object);
    rest_.remove_prefix(object.size());
  }

  [[nodiscard]] std::string nameOfNext() const { return fmt::format("Event {}", events_.size() + 1); }

  [[noreturn]] void refuse(std::string_view problem) const {
    const auto before = text_.substr(0, text_.size() - rest_.size());
    fail(ErrorKind::InvalidInput, "The body is not valid JSON at line {}, column {}. {}{}{}",
         countLineEnds(before) + 1, before.size() - before.find_last_of("\r\n"), problem,
         rest_.empty() ? "" : ". It reads: ", excerpt(firstLine(rest_)));
  }

  std::string_view text_;
  std::string_view rest_;
  ObjectInspector inspector_;
  std::vector<std::string_view> events_;
};

std::vector<std::string_view> cutPostedLines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    if (const auto line = withoutByteOrderMark(takeLine(text)); !trim(line).empty()) {
      addPostedEvent(lines, line);
    }
  }
  return lines;
}

}  // namespace

Error pastRoomError(std::size_t roomBytes) {
  return {
      ErrorKind::ResourceLimit,
      fmt::format("The body, unpacked and with {} bytes for each event, is larger than the {} MiB that this "
                  "node's --memory allows; post it in parts",
                  kBytesPerPostedEvent, roomBytes / kMiB)};
}

PostedEvents readPostedEvents(PostedBody body) {
  const auto room = body.roomBytes;
  PostedEvents posted{.isJson = isJsonContentType(body.contentType)};
  const auto padded = std::make_shared<std::string>(textOfBody(std::move(body)));
  padded->append(kInputPadding, ' ');
  posted.text = {padded, std::string_view(*padded).substr(0, padded->size() - kInputPadding)};
  const auto text = posted.text.bytes();
  posted.events = posted.isJson ? JsonBodyCutter(withoutByteOrderMark(text)).cut() : cutPostedLines(text);
  if (text.size() + (posted.events.size() * kBytesPerPostedEvent) > room) {
    throw pastRoomError(room);
  }
  if (posted.isJson) {
    // In valid JSON they are only layout, and a format that reads by lines would tear the object at them.
    std::ranges::replace_if(*padded, isLineEnd, ' ');
  }
  return posted;
}

std::map<std::string, PostedEvents> splitByDatasource(const PostedEvents& posted) {
  if (!posted.isJson) {
    fail(ErrorKind::InvalidInput, "Lines of text need their datasource in the path: /v1/post/DATASOURCE");
  }
  std::map<std::string, PostedEvents> parts;
  ObjectInspector inspector;
  for (std::size_t at = 0; at < posted.events.size(); ++at) {
    inspector.inspect(posted.events[at]);
    if (inspector.datasource().empty()) {
      fail(ErrorKind::InvalidInput,
           "Event {} has no field [dataSource] or [feed]; add one, or post to /v1/post/DATASOURCE. It reads: "
           "{}",
           at + 1, excerpt(posted.events[at]));
    }
    const auto part =
        parts.try_emplace(inspector.datasource(), true, std::vector<std::string_view>(), posted.text);
    part.first->second.events.push_back(posted.events[at]);
  }
  return parts;
}

}  // namespace henge
