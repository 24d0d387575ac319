#include "apps/henge/load/format_choice.hpp"

#include "apps/henge/load/survey.hpp"
#include "ingest/format/filter/decoding.hpp"
#include "ingest/format/filter/wrapped_events.hpp"
#include "ingest/sample/schema_guess.hpp"

namespace henge::loading {
namespace {

FormatHints hintsOf(const LoadOptions& options) {
  const bool isTab = options.delimiter == "\\t" || lowerCase(options.delimiter) == "tab";
  FormatHints hints{.type = options.format == "avro" ? "avro_ocf" : options.format,
                    .encoding = options.encoding,
                    .delimiter = isTab ? "\t" : options.delimiter,
                    .hasHeader = options.hasHeader,
                    .linesToSkip = options.linesToSkip,
                    // So that none is guessed: all the numbers are to settle it.
                    .decimalSeparator = "."};
  for (const auto& name : options.columns) {
    hints.columns.emplace_back(trim(name));
  }
  if (hints.type.empty() && (options.relaxesJson || !options.eventsAt.empty())) {
    hints.type = "json";
  }
  return hints;
}

void refuseUnusedFlags(const FormatGuess& format, const LoadOptions& options) {
  const bool isTable = !format.delimiter.empty();
  const bool isJson = format.type == "json";
  for (const auto& [flag, isUnused] : {std::pair{"--delimiter", !isTable && !options.delimiter.empty()},
                                       {"--header or --no-header", !isTable && options.hasHeader},
                                       {"--columns", !isTable && !options.columns.empty()},
                                       {"--skip-lines", !isTable && options.linesToSkip},
                                       {"--decimal", !isTable && !options.decimalSeparator.empty()},
                                       {"--null", !isTable && !options.nullTexts.empty()},
                                       {"--events-at", !isJson && !options.eventsAt.empty()},
                                       {"--relaxed-json", !isJson && options.relaxesJson},
                                       {"--encoding", !isTable && !isJson && !options.encoding.empty()}}) {
    if (isUnused) {
      fail(ErrorKind::InvalidInput, "{} does not apply to {}", flag, describeFormat(format));
    }
  }
}

void noteWrapperMembers(const EventWrapper& wrapper, Ambiguities& doubts) {
  std::vector<std::string_view> others;
  for (const auto& name : wrapper.members) {
    if (!isOrIsWithin(wrapper.lists[0], name) && (others.empty() || !isOrIsWithin(name, others.back()))) {
      others.push_back(name);
    }
  }
  if (!others.empty()) {
    doubts.push_back({"", fmt::format("Left out, as they are beside the list [{}] and not in its rows: {}",
                                      wrapper.lists[0], listOfNames(others))});
  }
}

/// Empty unless the first file is one object around a list of them.
std::string findWrappedEvents(LocalFiles& files, const FormatGuess& format, const std::string& firstFile,
                              Ambiguities& doubts) {
  EventWrapper wrapper;
  files.forEachUnpacked("Sampling", [&](ByteStream& stream, const std::string& name) {
    if (name == firstFile) {
      const auto decoded = format.encoding.empty() ? nullptr : decodingFilter(format.encoding)(stream, name);
      wrapper = findEventWrapper(decoded ? *decoded : stream);
    }
    return name != firstFile;
  });
  const auto& lists = wrapper.lists;
  if (lists.empty()) {
    return "";
  }
  if (lists.size() > 1) {
    fail(ErrorKind::InvalidInput,
         "[{}] is one JSON object with the lists {}. Name the one to load with --events-at, or add "
         "--events-at . to load the object as one row",
         firstFile, listOfNames({lists.begin(), lists.end()}));
  }
  noteWrapperMembers(wrapper, doubts);
  return lists[0];
}

}  // namespace

FormatGuess chooseFormat(LocalFiles& files, const LoadOptions& options, Ambiguities& doubts) {
  const auto hints = hintsOf(options);
  std::optional<FormatGuess> format;
  std::string firstFile;
  files.forEachUnpacked("Sampling", [&](ByteStream& stream, const std::string& name) {
    Ambiguities ofLaterFile;
    const auto own = guessFormatOfFile(stream, name, hints, format ? ofLaterFile : doubts);
    if (!format) {
      format = own;
      firstFile = name;
    } else if (own && describeFormat(*own) != describeFormat(*format)) {
      fail(ErrorKind::InvalidInput,
           "The files differ: [{}] is {}; but [{}] is {}. Load them one at a time, or if they are alike, say "
           "how with flags",
           firstFile, describeFormat(*format), name, describeFormat(*own));
    }
    return true;
  });
  if (!format) {
    fail(ErrorKind::InvalidInput, "The input is empty");
  }
  refuseUnusedFlags(*format, options);
  format->decimalSeparator = options.decimalSeparator;
  format->nullTexts = options.nullTexts;
  format->isRelaxed = options.relaxesJson;
  if (format->type == "json" && options.eventsAt != ".") {
    format->eventsAt =
        options.eventsAt.empty() ? findWrappedEvents(files, *format, firstFile, doubts) : options.eventsAt;
  }
  return std::move(*format);
}

std::string describeFormat(const FormatGuess& format) {
  std::string text = format.type == "avro_ocf" ? "avro" : format.type;
  if (!format.encoding.empty()) {
    text += " in " + format.encoding;
  }
  if (!format.eventsAt.empty()) {
    text += fmt::format(", the list [{}] of an object", format.eventsAt);
  }
  if (format.delimiter.empty()) {
    return text;
  }
  if (format.delimiter != (format.type == "csv" ? "," : "\t")) {
    text += fmt::format(", parted by [{}]", format.delimiter);
  }
  text += format.columns.empty() ? ", with a header"
                                 : ", " + readableCount(format.columns.size(), "cell") + " a row";
  if (format.linesToSkip > 0) {
    text += ", after " + readableCount(format.linesToSkip, "line");
  }
  return format.decimalSeparator == "," ? text + ", with decimal commas" : text;
}

}  // namespace henge::loading
