// The command line of `henge load`.
#pragma once

#include <CLI/CLI.hpp>

#include "apps/henge/client_flags.hpp"
#include "apps/henge/load/command.hpp"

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

  CLI::Option* flag(const char* name, bool& target, const char* purpose) const {
    return command_.add_flag(name, target, purpose)->group(heading_);
  }

  CLI::Option* answer(const char* name, std::optional<bool>& target, bool given, const char* purpose) const {
    return command_.add_flag_callback(name, [&target, given] { target = given; }, purpose)->group(heading_);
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
  auto* header = add.answer("--header", options.hasHeader, true, "The first row holds names");
  add.answer("--no-header", options.hasHeader, false, "The first row is data")->excludes(header);
  add.value("--columns", "NAME,...", options.columns, "Names for all cells, in place of any header's")
      ->delimiter(',');
  add.count("--skip-lines", options.linesToSkip, "How many lines stand above the table");
  add.choice("--decimal", "MARK", options.decimalSeparator, "',' for 1.234,5 or '.' for 1,234.5", {",", "."});
  add.value("--null", "TEXT", options.nullTexts, "A cell that stands for no value, such as NA");
  add.value("--events-at", "KEY", options.eventsAt,
            "The list within a JSON object, such as hits.hits; . for none");
  add.flag("--relaxed-json", options.relaxesJson, "Take comments, single quotes, NaN and trailing commas");
}

inline void addLoadSchemaFlags(const LoadFlagGroup& add, LoadOptions& options) {
  auto* column =
      add.value("--time-column", "NAME", options.timeColumn, "The column that gives rows their time");
  auto* format = add.value("--time-format", "FORMAT", options.timeFormat,
                           "iso, posix, millis, micro, nano, or such as 'dd.MM.yyyy HH:mm'");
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
      add.value("--spec", "FILE", options.specFile, "An index task's spec, in place of the two groups below")
          ->excludes(print, interval);
  const auto general = command.get_options().size();
  addLoadFormatFlags({command, "Format"}, options);
  addLoadSchemaFlags({command, "Time and columns"}, options);
  const auto all = command.get_options();
  for (auto at = general; at < all.size(); ++at) {
    spec->excludes(all[at]);
  }
}

inline void addLoadCommand(CLI::App& app) {
  const auto load = std::make_shared<LoadCommand>();
  auto& command = *app.add_subcommand("load", "Load CSV, TSV, JSON or Avro files, with no spec needed");
  addLoadFlags(command, load->options);
  addClientFlags(command, load->server);
  command.add_flag("--json", load->printsCounts, "Print the counts and bad rows as JSON");
  command.footer(R"(What no flag says is chosen from all rows of the files. --type, --exclude and
--null may be repeated. Exit code 5 means that some rows were bad and the rest
are stored.

Examples:
  henge load events.json.gz --datasource events
  henge load sales/ -d sales --date-order dmy --time-zone Europe/Berlin
  henge load march.csv -d sales --replace-interval 2024-03/2024-04
  grep -v bot visits.tsv | henge load - -d visits --type zip=string --null NA
  henge load events.csv -d events --print-spec > spec.json
  henge load events.csv --spec spec.json)");
  command.callback([load] {
    if (const auto code = runLoadCommand(*load); code != 0) {
      throw CLI::RuntimeError(code);
    }
  });
}

}  // namespace henge
