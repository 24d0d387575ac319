// The command line of `henge load`.
#pragma once

#include <CLI/CLI.hpp>

#include "apps/henge/load/options.hpp"

namespace henge {

/// Adds flags under one heading of the help.
class LoadFlagGroup {
 public:
  LoadFlagGroup(CLI::App& command, const char* heading) : command_(command), heading_(heading) {}

  /// Each use takes one value, so that a file may follow it.
  template <class T>
  CLI::Option* value(const char* name, const char* kind, T& target, const char* purpose) const {
    return command_.add_option(name, target, purpose)
        ->type_name(kind)
        ->allow_extra_args(false)
        ->group(heading_);
  }

  template <class T>
  CLI::Option* flag(const char* name, T& target, const char* purpose) const {
    return command_.add_flag(name, target, purpose)->group(heading_);
  }

  CLI::Option* choice(const char* name, const char* kind, std::string& target, const char* purpose,
                      const std::vector<std::string>& choices) const {
    return value(name, kind, target, purpose)
        ->transform(CLI::IsMember(choices, CLI::ignore_case).description(""));
  }

  CLI::Option* count(const char* name, std::optional<std::int64_t>& target, const char* purpose) const {
    return value(name, "N", target, purpose)->check(CLI::Range(0, INT32_MAX).description(""));
  }

 private:
  CLI::App& command_;
  const char* heading_;
};

inline void addLoadFormatFlags(const LoadFlagGroup& add, LoadOptions& options) {
  add.choice("--format", "NAME", options.format, "csv, tsv, json or avro", {"csv", "tsv", "json", "avro"});
  add.value("--encoding", "NAME", options.encoding, "Such as windows-1252; by default UTF-8");
  add.value("--delimiter", "TEXT", options.delimiter, "What parts the cells, such as ';' or tab");
  add.flag("--header,!--no-header", options.hasHeader, "Whether the first row holds names");
  add.value("--columns", "NAME,...", options.columns, "Names for all cells, in place of any header's")
      ->delimiter(',');
  add.count("--skip-lines", options.linesToSkip, "How many lines stand above the table");
  add.choice("--decimal", "MARK", options.decimalSeparator, "',' for 1.234,5 or '.' for 1,234.5", {",", "."});
  add.value("--null", "TEXT", options.nullTexts, "A cell that stands for no value, such as NA");
  add.value("--events-at", "KEY", options.eventsAt,
            "The list of events in a JSON object, such as data or hits.hits; '.' for the object itself");
  add.flag("--relaxed-json", options.relaxesJson, "Take comments, single quotes, NaN and trailing commas");
}

inline void addLoadSchemaFlags(const LoadFlagGroup& add, LoadOptions& options) {
  auto* column =
      add.value("--time-column", "NAME", options.timeColumn, "The column that gives rows their time");
  auto* format = add.value("--time-format", "FORMAT", options.timeFormat,
                           "iso, posix, millis, micro, nano, or a pattern such as 'dd.MM.yyyy HH:mm'");
  auto* order =
      add.choice("--date-order", "ORDER", options.dateOrder, "dmy, mdy or ymd", {"dmy", "mdy", "ymd"})
          ->excludes(format);
  auto* zone = add.value("--time-zone", "ZONE", options.timeZone,
                         "For times that name none, such as Europe/Berlin; by default UTC");
  add.flag("--no-time", options.hasNoTime, "Give every row the time 1970-01-01")
      ->excludes(column, format, order, zone);
  add.value("--type", "COLUMN=TYPE", options.types, "string, long, float or double");
  add.value("--exclude", "COLUMN", options.excluded, "Leave it out");
  add.value("--segment-granularity", "SIZE", options.segmentGranularity, "Such as hour, day, month or year");
}

/// The files, and every flag but --url.
inline void addLoadFlags(CLI::App& command, LoadOptions& options) {
  command.add_option("files", options.files, "Files, archives or folders; - for standard input")
      ->type_name("FILE")
      ->required();
  const LoadFlagGroup add(command, "Options");
  add.value("-d,--datasource", "NAME", options.datasource, "Where the rows go; it is made if need be");
  auto* replace = add.flag("--replace", options.replaces, "Replace all rows of the datasource, for good");
  auto* interval = add.value("--replace-interval", "START/END", options.replacedInterval,
                             "Replace only those from START up to END")
                       ->excludes(replace);
  add.count("--max-bad-rows", options.maxBadRows, "Store nothing if more rows than this are bad");
  auto* print = add.flag("--print-spec", options.printsSpec, "Print the spec, and load nothing");
  auto* spec =
      add.value("--spec", "FILE", options.specFile, "An index task's spec, in place of the flags below")
          ->excludes(print, interval);
  const auto general = command.get_options().size();
  addLoadFormatFlags({command, "Format"}, options);
  addLoadSchemaFlags({command, "Time and columns"}, options);
  const auto all = command.get_options();
  for (auto at = general; at < all.size(); ++at) {
    spec->excludes(all[at]);
  }
}

}  // namespace henge
