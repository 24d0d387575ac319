#include "tests/query/datasource.hpp"

#include <sstream>

#include "base/codec.hpp"
#include "query/native/common_fields.hpp"
#include "query/native/native_query.hpp"
#include "query/plan/distribute.hpp"
#include "segment/segment_reader.hpp"
#include "segment/segment_writer.hpp"

namespace henge::test {
namespace {

JsonDocument listOf(std::string_view json) {
  return JsonDocument(fmt::format(R"({{"list":{}}})", json));
}

ValueList cellOf(const JsonField& field, ValueType type) {
  ValueList values;
  for (const auto& item : field.isArray() ? field.items() : std::vector{field}) {
    values.push_back(convert(item.scalar(), type));
  }
  return values;
}

void append(std::string& text, std::string_view separator, std::string_view more) {
  text.append(text.empty() ? "" : separator).append(more);
}

std::string cellText(const JsonField& cell) {
  if (!cell.isArray()) {
    return textOf(cell.scalar());
  }
  std::string text;
  for (const auto& item : cell.items()) {
    append(text, ",", textOf(item.scalar()));
  }
  return '[' + text + ']';
}

std::string digest(const std::string& answer, bool withTimes) {
  const auto document = listOf(answer);
  std::string text;
  for (const auto& result : document.root()["list"].items()) {
    auto held = result["result"];
    held = held.present() ? held : result[result["event"].present() ? "event" : "events"];
    auto line = withTimes ? result["timestamp"].text() : "";
    const auto rows = held.isArray() ? held.items() : std::vector{held};
    for (const auto& row : rows) {
      for (const auto& key : row.keys()) {
        append(line, " ", cellText(row[key]));
      }
      append(text, " | ", std::exchange(line, {}));
    }
    if (rows.empty() && withTimes) {
      append(text, " | ", line);
    }
  }
  return text;
}

template <class Message>
Message overTheWire(const Message& message) {
  return codec::decode<Message>(codec::encode(message));
}

}  // namespace

Table tableOf(std::string_view schema, std::string_view rows) {
  const auto document = listOf(fmt::format("[{}]", rows));
  const auto items = document.root()["list"].items();
  std::vector<Value> times;
  times.reserve(items.size());
  for (const auto& row : items) {
    times.emplace_back(toMillis(parseTime(row.items().at(0).text())));
  }
  Table table{items.size()};
  table.set(kTimeColumn, columnOf(ValueType::Long, times));

  std::istringstream columns{std::string(schema)};
  for (std::string name, typeText; std::getline(columns >> std::ws, name, ':') >> typeText;) {
    const auto type = native::readValueType(listOf('"' + typeText + '"').root()["list"]);
    std::vector<ValueList> cells;
    cells.reserve(items.size());
    for (const auto& row : items) {
      cells.push_back(cellOf(row.items().at(table.columns.size()), type));
    }
    table.set(name, listColumnOf(type, cells));
  }
  return table;
}

std::string queryOf(std::string_view type, std::string_view fields) {
  auto query = fmt::format(R"({{"queryType":"{}","dataSource":"events")", type);
  if (fields.find(R"("intervals")") == std::string_view::npos) {
    query += R"(,"intervals":"1000/3000")";
  }
  return query.append(fields.empty() ? "" : ",").append(fields) + '}';
}

std::string valuesIn(const std::string& answer) {
  return digest(answer, false);
}

std::string timedValuesIn(const std::string& answer) {
  return digest(answer, true);
}

std::string textOf(const Value& value) {
  return isNull(value) ? "null" : std::get<std::string>(convert(value, ValueType::String));
}

Datasource::Datasource(const std::vector<Table>& segments) {
  for (const auto& table : segments) {
    SegmentWriter writer("sample", table.rows, SegmentWriter::Bitmaps::Build);
    for (const auto& [name, column] : table.columns) {
      writer.add(name, *column);
    }
    const auto origin = static_cast<std::uint32_t>(live_.size());
    live_.push_back({.table = shareTable(table), .origin = origin});
    sealed_.push_back(
        {.table = shareTable(openSegment(Blob(writer.finish()), "memory", memory_).table), .origin = origin});
  }
}

std::unique_ptr<Datasource> Datasource::ofNamed(
    const std::map<std::string, std::vector<Table>>& datasources) {
  std::vector<Table> all;
  std::vector<std::string> owners;
  for (const auto& [name, segments] : datasources) {
    all.insert(all.end(), segments.begin(), segments.end());
    owners.resize(all.size(), name);
  }
  auto named = std::make_unique<Datasource>(all);
  named->owners_ = std::move(owners);
  return named;
}

void Datasource::hide(std::size_t segment, std::string_view interval) {
  live_.at(segment).visible = subtract(live_.at(segment).visible, {parseInterval(interval)});
  sealed_.at(segment).visible = live_.at(segment).visible;
}

std::string Datasource::ask(const std::string& query) {
  INFO(query);
  return inEveryLayout(
      [&](Layout layout, const WorkContext& context) { return ask(query, layout, context); });
}

std::string Datasource::inEveryLayout(const std::function<std::string(Layout, const WorkContext&)>& answer) {
  const SystemClock clock;
  InlineExecutor oneThread;
  auto first = answer({}, {memory_, oneThread, clock});
  for (const bool sealed : {false, true}) {
    for (const std::size_t servers : {1, 2, 3}) {
      for (Executor* executor : std::initializer_list<Executor*>{&oneThread, &pool_}) {
        CAPTURE(sealed, servers, executor->lanes());
        REQUIRE(answer({sealed, servers}, {memory_, *executor, clock}) == first);
      }
    }
  }
  for (const std::size_t servers : {1, 2}) {
    CAPTURE(servers, "spilling");
    REQUIRE(answer({true, servers, 0}, {memory_, pool_, clock}) == first);
  }
  return first;
}

std::string Datasource::ask(const std::string& query, Layout layout, const WorkContext& context) {
  const auto parsed = native::readQuery(query);
  std::vector<std::string> names;
  names.reserve(live_.size());
  for (const auto& source : live_) {
    names.push_back(fmt::format("s{}", source.origin));
  }
  parsed.writer->nameOrigins(std::move(names));
  std::string answer;
  run(parsed.plan, layout, context, [&](Chunk chunk) {
    parsed.writer->add(std::move(chunk));
    answer += parsed.writer->write();
    while (parsed.writer->hasRowsLeft()) {
      answer += parsed.writer->write();
    }
  });
  return answer;
}

std::vector<std::vector<SourceTable>> Datasource::heldFor(const Scan& scan, Layout layout) const {
  std::vector<SourceTable> read;
  for (const auto& name : owners_.empty() ? std::vector<std::string>(1) : scan.datasources) {
    for (const auto& source : layout.sealed ? sealed_ : live_) {
      if (owners_.empty() || owners_[source.origin] == name) {
        read.push_back(source);
      }
    }
  }
  std::vector<std::vector<SourceTable>> held(std::min(layout.servers, read.size()));
  for (std::uint32_t origin = 0; origin < read.size(); ++origin) {
    held[origin % held.size()].emplace_back(read[origin]).origin = origin;
  }
  return held;
}

void Datasource::run(const Plan& plan, Layout layout, const WorkContext& context,
                     const std::function<void(Chunk)>& take) {
  std::vector<std::vector<std::vector<SourceTable>>> held;
  std::vector<std::size_t> serverCounts;
  for (const auto* scan : scansOf(plan)) {
    serverCounts.push_back(held.emplace_back(heldFor(*scan, layout)).size());
  }
  const auto [fragments, remainder] = distribute(plan, serverCounts);
  const QueryState state{context, {context.memory, files_, ".", layout.shareBytes}, &idCache_};
  std::deque<Execution> servers;
  std::vector<std::uint32_t> exchanges;
  for (std::uint32_t number = 0; number < fragments.size(); ++number) {
    for (const auto& sources : held[number]) {
      servers.emplace_back(overTheWire(fragments[number]), state, sources);
      exchanges.push_back(number);
    }
  }
  Execution broker(remainder, state, {}, exchanges);
  // One server a turn, so that the broker is also run while it lacks rows.
  for (std::size_t turn = 0;; ++turn) {
    if (!servers.empty() && broker.wantsFrom(turn % servers.size())) {
      broker.receive(turn % servers.size(), overTheWire(servers[turn % servers.size()].nextChunk()));
    }
    const auto chunk = broker.nextChunk();
    take(chunk);
    if (chunk.last) {
      return;
    }
  }
}

}  // namespace henge::test
