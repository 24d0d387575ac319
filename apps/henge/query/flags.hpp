// The command lines of `henge sql` and `henge query`.
#pragma once

#include "apps/henge/client_flags.hpp"
#include "apps/henge/query/commands.hpp"
#include "base/text.hpp"

namespace henge {

inline void addRowFormatFlag(CLI::App& command, QueryCommandOptions& options) {
  using enum client::RowFormat;
  static const std::map<std::string, client::RowFormat> kFormats{
      {"table", Table}, {"csv", Csv}, {"raw-csv", RawCsv}, {"json", Json}, {"jsonl", JsonLines}};
  const auto choose = [&options](const std::string& name) {
    const auto format = kFormats.find(lowerCase(name));
    if (format == kFormats.end()) {
      throw CLI::ValidationError("--format", "takes table, csv, raw-csv, json or jsonl, not [" + name + "]");
    }
    options.format = format->second;
  };
  command
      .add_option_function<std::string>("--format", choose,
                                        "table, csv (safe in a spreadsheet), raw-csv, json or jsonl; by "
                                        "default table on a terminal, else jsonl")
      ->type_name("NAME");
}

inline void addQueryingFlags(CLI::App& command, QueryCommandOptions& options) {
  addClientFlags(command, options.server);
  addRowFormatFlag(command, options);
  command.add_option("--timeout-seconds", options.timeoutSeconds, "When the server gives up")->type_name("N");
  command.add_option("--context", options.context, "An option of the query, such as useCache=false")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

inline void addSqlCommand(CLI::App& app) {
  const auto options = std::make_shared<QueryCommandOptions>();
  auto& command = *app.add_subcommand("sql", "Run a SELECT, INSERT or REPLACE");
  auto* statement =
      command.add_option("statement", options->statement, "In quotes; by default standard input")
          ->type_name("SQL");
  command.add_option("-f,--file", options->file, "A file with the statement")
      ->type_name("FILE")
      ->excludes(statement);
  addQueryingFlags(command, *options);
  command.add_option("--time-zone", options->timeZone, "Such as Europe/Berlin; by default UTC")
      ->type_name("ZONE");
  command.add_option("--param", options->parameters, "The value of the next ?, as text")
      ->type_name("TEXT")
      ->allow_extra_args(false);
  command.footer(R"help(Examples:
  henge sql "SELECT page, COUNT(*) AS views FROM events GROUP BY page"
  henge sql "SELECT * FROM events WHERE page = ?" --param "O'Hare"
  henge sql --file report.sql --format csv > report.csv
  henge sql "INSERT INTO pages SELECT __time, page FROM events PARTITIONED BY DAY")help");
  command.callback([options] { throw CLI::RuntimeError(runSqlCommand(*options)); });
}

inline void addQueryCommand(CLI::App& app) {
  const auto options = std::make_shared<QueryCommandOptions>();
  auto& command = *app.add_subcommand("query", "Run a native query");
  command.add_option("file", options->file, "The query's JSON; by default standard input")->type_name("FILE");
  addQueryingFlags(command, *options);
  command.add_flag("--nested", options->keepsShape, "Print the answer as Druid's JSON, not as rows")
      ->excludes("--format");
  command.footer(R"(Examples:
  henge query top-pages.json
  henge query top-pages.json --format csv > top-pages.csv
  echo '{"queryType": "timeBoundary", "dataSource": "events"}' | henge query --nested)");
  command.callback([options] { throw CLI::RuntimeError(runQueryCommand(*options)); });
}

}  // namespace henge
