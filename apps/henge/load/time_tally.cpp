#include "apps/henge/load/time_tally.hpp"

#include <fmt/format.h>

#include "base/iso_time.hpp"
#include "ingest/parse/time_guess.hpp"
#include "ingest/parse/timestamp.hpp"
#include "ingest/parse/timestamp_spec.hpp"

namespace henge::loading {
namespace {

constexpr std::size_t kMaxTalliedFormats = 16;
/// Guessing is slow, and a column may be full of what is no time.
constexpr std::size_t kMaxLateGuesses = 10'000;

/// Such as "dmy". Empty unless the format is a pattern with all three.
std::string dateOrderOf(const TimestampSpec& spec) {
  std::string order;
  for (const auto& part : spec.pattern ? spec.pattern->parts() : std::vector<TimePattern::Part>()) {
    if (part.letter == 'd' || part.letter == 'M' || part.letter == 'y') {
      order += part.letter == 'M' ? 'm' : part.letter;
    }
  }
  return order.size() == 3 ? order : "";
}

/// As opposed to 2024/01/02 and 1 Feb 2024, which nobody takes for anything else.
bool dependsOnOrder(const TimestampSpec& spec) {
  return !dateOrderOf(spec).empty() && !spec.formatName.starts_with("yyyy") &&
         spec.formatName.find("MMM") == std::string::npos;
}

}  // namespace

TimeTally::TimeTally(const FieldProfile* sample, const LoadOptions& options)
    : options_(options), zone_(options.timeZone.empty() ? TimeZone() : TimeZone::named(options.timeZone)) {
  if (!options.timeFormat.empty()) {
    formats_.emplace_back(TimeChoice{timestampSpecOf(options.timeFormat)}).spec.zone = zone_;
  } else if (sample != nullptr) {
    std::vector<std::string_view> times;
    for (const auto& [hash, kept] : sample->values) {
      if (const std::string_view value = kept.first; !guessTimeFormats({&value, 1}).empty()) {
        times.push_back(value);
      }
    }
    addFormats(times);
  }
}

void TimeTally::addFormats(std::span<const std::string_view> samples) {
  for (const auto& format : guessTimeFormats(samples)) {
    if (formats_.size() < kMaxTalliedFormats) {
      formats_.emplace_back(TimeChoice{timestampSpecOf(format)}).spec.zone = zone_;
    }
  }
}

TimeTally::FormatSet TimeTally::read(const Scalar& value) {
  FormatSet readers = 0;
  times_.clear();
  for (const auto& format : formats_) {
    const auto time = options_.timeFormat.empty() ? readLikelyTime(value.text, format.spec)
                                                  : readEventTime(value, format.spec);
    readers |= time ? 1U << times_.size() : 0;
    times_.push_back(time);
  }
  return readers;
}

bool TimeTally::add(const Scalar& value, const EventPlace& place) {
  auto readers = read(value);
  if (readers == 0 && options_.timeFormat.empty() && ++guesses_ <= kMaxLateGuesses) {
    addFormats({&value.text, 1});
    readers = read(value);
  }
  const auto keepAsExample = [&](auto& examples, auto key) {
    if (!examples.contains(key)) {
      const auto text = excerpt(value.text);
      examples[key] = {text, fmt::format("[{}] at {} {}", text, place.source, place.number)};
    }
  };
  keepAsExample(examples_, readers);
  for (std::size_t one = 0; one < formats_.size(); ++one) {
    auto& format = formats_[one];
    const auto time = times_[one];
    // A number far from our time is no sign of its format, but is loaded all the same.
    if (const auto loaded = readers == 0 ? readEventTime(value, format.spec) : time) {
      format.covered = {std::min(format.covered.start, *loaded), std::max(format.covered.end, *loaded + 1ms)};
    }
    if (!time) {
      continue;
    }
    if (format.rows++ == 0) {
      format.example = excerpt(value.text);
    }
    for (std::size_t other = 0; other < one; ++other) {
      if (times_[other] && times_[other] != time) {
        keepAsExample(disputes_, std::pair(other, one));
      }
    }
  }
  return readers != 0;
}

const TimeTally::Example* TimeTally::readOnlyBy(std::size_t one, std::size_t other) const {
  for (const auto& [readers, example] : examples_) {
    if ((readers >> one & 1U) != 0 && (readers >> other & 1U) == 0) {
      return &example;
    }
  }
  return nullptr;
}

std::size_t TimeTally::likeliest() const {
  const auto merit = [&](const TimeChoice& format) {
    const bool isOrdered = !options_.dateOrder.empty() && dateOrderOf(format.spec) == options_.dateOrder;
    return std::pair(isOrdered && format.rows > 0, format.rows);
  };
  return std::ranges::max_element(formats_, {}, merit) - formats_.begin();
}

void TimeTally::refuseOtherWriting(std::size_t best) const {
  const auto& chosen = formats_[best].spec;
  for (std::size_t other = 0; other < formats_.size(); ++other) {
    const auto* stray = readOnlyBy(other, best);
    if (stray == nullptr) {
      continue;
    }
    const auto& rival = formats_[other].spec;
    const auto* own = readOnlyBy(best, other);
    if (own == nullptr) {
      const auto isOverruled =
          dateOrderOf(chosen) == options_.dateOrder && dateOrderOf(rival) != options_.dateOrder;
      fail(ErrorKind::InvalidInput, "{} does not fit [{}], but all the times fit [{}]; {}", stray->shown,
           chosen.formatName, rival.formatName, isOverruled ? "check --date-order" : "add --time-format");
    }
    fail(ErrorKind::InvalidInput,
         "The times are written in two ways: {} is [{}], but {} is [{}]. Make them alike, or choose one with "
         "--time-format, which leaves the other rows out",
         own->shown, chosen.formatName, stray->shown, rival.formatName);
  }
}

void TimeTally::refuseOtherReading(std::size_t best) const {
  if (!options_.dateOrder.empty() && dateOrderOf(formats_[best].spec) == options_.dateOrder) {
    return;
  }
  std::vector<std::string> choices;
  const Example* example = nullptr;
  for (const auto& [pair, dispute] : disputes_) {
    const auto other = pair.first == best ? pair.second : pair.first;
    if ((pair.first == best || pair.second == best) && readOnlyBy(best, other) == nullptr) {
      example = example == nullptr ? &dispute : example;
    }
  }
  if (example == nullptr) {
    return;
  }
  for (const auto& format : formats_) {
    const auto time = readLikelyTime(example->value, format.spec);
    const auto own = dateOrderOf(format.spec);
    if (time && format.rows == formats_[best].rows) {
      const bool hasFlag = own == "dmy" || own == "mdy" || own == "ymd";
      choices.push_back(fmt::format(
          "{} for {}", hasFlag ? "--date-order " + own : "--time-format \"" + format.spec.formatName + '"',
          formatTime(*time, zone_).substr(0, 10)));
    }
  }
  fail(ErrorKind::InvalidInput, "No value shows how to read dates such as {}. Add {}", example->shown,
       fmt::join(choices, ", or "));
}

TimeChoice TimeTally::choose() const {
  const auto best = likeliest();
  const auto& chosen = formats_[best];
  if (!options_.dateOrder.empty() && dependsOnOrder(chosen.spec) &&
      dateOrderOf(chosen.spec) != options_.dateOrder) {
    fail(ErrorKind::InvalidInput, "Dates such as [{}] fit [{}], and not --date-order {}", chosen.example,
         chosen.spec.formatName, options_.dateOrder);
  }
  refuseOtherWriting(best);
  refuseOtherReading(best);
  return chosen;
}

}  // namespace henge::loading
