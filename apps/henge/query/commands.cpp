#include "apps/henge/query/commands.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>

#include <unistd.h>

#include "apps/client/native_rows.hpp"
#include "apps/client/terminal.hpp"
#include "apps/client/user_text.hpp"
#include "apps/henge/query/query_run.hpp"
#include "base/json_reader.hpp"
#include "ingest/format/text_lines.hpp"
#include "query/sql/syntax/parser.hpp"

namespace henge {
namespace {

using client::ExactJson;

/// The longest that the server allows.
constexpr Millis kLongestQuery = 24h;

std::optional<Millis> timeoutOf(const QueryCommandOptions& options) {
  if (!options.timeoutSeconds) {
    return std::nullopt;
  }
  const std::chrono::duration<double> timeout(*options.timeoutSeconds);
  if (std::isnan(timeout.count()) || timeout < 1ms || timeout > kLongestQuery) {
    fail(ErrorKind::InvalidInput, "--timeout-seconds takes a number from 0.001 to {}", kLongestQuery / 1s);
  }
  return std::chrono::round<Millis>(timeout);
}

/// The server reads a number or a flag from its text.
void applyContextFlags(ExactJson& request, const QueryCommandOptions& options) {
  const auto set = [&](const std::string& key, const std::string& value) {
    request.member("context").member(key) = ExactJson::ofText(value);
  };
  for (const auto& entry : options.context) {
    const auto equals = entry.find('=');
    if (equals == std::string::npos || equals == 0) {
      fail(ErrorKind::InvalidInput, "--context takes KEY=VALUE, not [{}]", excerpt(entry));
    }
    set(entry.substr(0, equals), entry.substr(equals + 1));
  }
  if (const auto timeout = timeoutOf(options)) {
    set("timeout", std::to_string(timeout->count()));
  }
  if (!options.timeZone.empty()) {
    set("sqlTimeZone", options.timeZone);
  }
}

std::string readQueryFile(const std::string& file) {
  if (file == "-" && client::isTerminal(STDIN_FILENO)) {
    std::cerr << "Type the query, and then Ctrl-D on a new line.\n";
  }
  auto text = client::readUserText(file);
  if (trim(text).empty()) {
    fail(ErrorKind::InvalidInput, "There is no query in {}", client::shownPath(file));
  }
  return text;
}

std::string statementOf(const QueryCommandOptions& options) {
  auto typed = options.statement.value_or("-");
  if (typed == "-") {
    return readQueryFile(options.file);
  }
  if (std::error_code ignored; std::filesystem::is_regular_file(typed, ignored)) {
    fail(ErrorKind::InvalidInput, "[{}] is a file; put --file before it", typed);
  }
  return typed;
}

ExactJson sqlRequestOf(const std::string& statement, const QueryCommandOptions& options) {
  auto request = ExactJson::parse(
      R"({"resultFormat": "array", "header": true, "context": {"sqlStringifyArrays": false}, "parameters": []})");
  request.member("query") = ExactJson::ofText(statement);
  for (const auto& value : options.parameters) {
    auto& parameter = request.member("parameters").items.emplace_back();
    parameter.member("type") = ExactJson::ofText("VARCHAR");
    parameter.member("value") = ExactJson::ofText(value);
  }
  applyContextFlags(request, options);
  if (!isUtf8(request.plain())) {
    fail(ErrorKind::InvalidInput, "An argument is not UTF-8 text");
  }
  return request;
}

ExactJson nativeQueryOf(const QueryCommandOptions& options) {
  const auto text = readQueryFile(options.file);
  if (const auto read = attempt([&] { std::ignore = JsonDocument(text).root()["context"].keys(); });
      !read.ok()) {
    fail(ErrorKind::InvalidInput, "In {}: {}", client::shownPath(options.file), read.error().what());
  }
  auto query = ExactJson::parse(text);
  applyContextFlags(query, options);
  return query;
}

/// The items of a native answer, one to a line.
class NestedPrinter final : public client::RowPrinter {
 public:
  void setColumns(const client::ColumnNames& /*names*/) override {}

  void add(const client::Row& row) override {
    out_.append(std::exchange(hasItems_, true) ? ",\n" : "[\n").append(client::printableJson(row[0].plain()));
  }

  void finish() override { out_ += hasItems_ ? "\n]\n" : "[]\n"; }

 private:
  bool hasItems_ = false;
};

std::unique_ptr<client::RowPrinter> printerFor(const QueryCommandOptions& options) {
  if (options.keepsShape) {
    return std::make_unique<NestedPrinter>();
  }
  const client::Screen screen{client::isTerminal(STDOUT_FILENO), client::terminalColumns(STDOUT_FILENO)};
  const auto usual = screen.isTerminal ? client::RowFormat::Table : client::RowFormat::JsonLines;
  return client::makeRowPrinter(options.format.value_or(usual), screen);
}

QueryRun runOf(const QueryCommandOptions& options, const ExactJson& request) {
  // The server ends the query, and says why. This limit is for one that has fallen silent.
  return {client::httpTransport(options.server), request.plain(),
          timeoutOf(options).value_or(kLongestQuery) + 10s, printerFor(options)};
}

/// The first item is the header.
QueryRun::TakeItem sqlRowsInto(client::RowPrinter& printer) {
  return [&printer, names = client::ColumnNames()](const ExactJson& item) mutable {
    if (item.kind != ExactJson::Kind::List || (!names.empty() && item.items.size() != names.size())) {
      fail(ErrorKind::InvalidInput, "The answer is not a list of rows, as Henge's are; check --url");
    }
    if (names.empty()) {
      std::ranges::transform(item.items, std::back_inserter(names), &ExactJson::text);
      printer.setColumns(names);
    } else {
      printer.add(item.items);
    }
  };
}

}  // namespace

int runSqlCommand(const QueryCommandOptions& options) {
  const auto statement = statementOf(options);
  // What is wrong with a statement is left for the server to say, which may be of another release.
  auto parsed = attempt([&] { return sql::parseStatement(statement); });
  if (parsed.ok() && options.parameters.size() > parsed.value().parameters.size()) {
    fail(ErrorKind::InvalidInput, "--param is given {}, for {}", counted(options.parameters.size(), "time"),
         counted(parsed.value().parameters.size(), "question mark"));
  }
  auto run = runOf(options, sqlRequestOf(statement, options));
  return run.exitCodeOf([&] {
    if (parsed.ok() && parsed.value().ingestion) {
      run.submit(sqlRowsInto(run.printer()));
    } else {
      run.query("/druid/v2/sql", sqlRowsInto(run.printer()));
    }
    run.printer().finish();
  });
}

int runQueryCommand(const QueryCommandOptions& options) {
  const auto query = nativeQueryOf(options);
  auto run = runOf(options, query);
  client::NativeRows rows(query, run.printer());
  return run.exitCodeOf([&] {
    run.query("/druid/v2", [&](const ExactJson& item) {
      options.keepsShape ? run.printer().add({item}) : rows.add(item);
    });
    rows.finish();
  });
}

}  // namespace henge
