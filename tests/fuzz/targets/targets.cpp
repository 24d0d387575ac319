#include "tests/fuzz/targets/targets.hpp"

#include <fstream>

#include "base/text.hpp"
#include "ingest/reach.hpp"

namespace henge::fuzz {
namespace {

std::string unescaped(std::string_view line) {
  std::string bytes;
  while (!line.empty()) {
    if (line.starts_with("\\N")) {
      bytes += '\n';
      line.remove_prefix(2);
    } else if (line.starts_with("\\x")) {
      bytes += static_cast<char>(std::stoi(std::string(line.substr(2, 2)), nullptr, 16));
      line.remove_prefix(4);
    } else {
      bytes += line.front();
      line.remove_prefix(1);
    }
  }
  return bytes;
}

}  // namespace

std::span<const Target> targets() {
  static const std::array kTargets{sqlTarget(),   nativeTarget(),    expressionTarget(), specTarget(),
                                   timeTarget(),  delimitedTarget(), eventsTarget(),     segmentTarget(),
                                   stateTarget(), logTarget(),       recordTarget()};
  return kTargets;
}

const Target& targetNamed(std::string_view name) {
  std::string known;
  for (const auto& target : targets()) {
    if (target.name == name) {
      return target;
    }
    known.append(" ").append(target.name);
  }
  fail(ErrorKind::InvalidInput, "[{}] is no target; these are:{}", name, known);
}

Inputs keptInputsOf(const Target& target) {
  std::ifstream file(fmt::format("{}/{}.txt", HENGE_FUZZ_INPUTS, target.name));
  expect(file.is_open(), "Each target has a file of inputs", target.name);
  Inputs inputs;
  for (std::string line; std::getline(file, line);) {
    inputs.push_back(unescaped(line));
  }
  return inputs;
}

bool succeeds(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    expect(error.kind() != ErrorKind::Internal, "Input causes no internal error", error.what());
    return false;
  }
}

void expect(bool holds, std::string_view property, std::string_view detail) {
  if (!holds) {
    throw std::logic_error(fmt::format("Broken: {}. {}", property, excerpt(detail, 1000)));
  }
}

void expectSame(std::string_view one, std::string_view other, std::string_view property) {
  if (one != other) {
    expect(false, property, fmt::format("{} <> {}", excerpt(one, 450), excerpt(other, 450)));
  }
}

std::string_view takeHead(std::string_view& input) {
  const auto head = input.substr(0, input.find('\n'));
  input.remove_prefix(std::min(head.size() + 1, input.size()));
  return head;
}

WorkContext briefWork() {
  static MemoryBudget memory(256 * kMiB);
  static InlineExecutor oneThread;
  static const SystemClock kClock;
  return {memory, oneThread, kClock, kClock.steady() + 5s};
}

const StreamSpec& sampleSpec() {
  static const auto kSpec = readStreamSpec(R"({"type": "push", "spec": {"dataSchema": {
      "dataSource": "events", "timestampSpec": {"column": "t"},
      "dimensionsSpec": {"includeAllDimensions": true, "dimensions": [
          "a", {"type": "long", "name": "b"}, {"type": "float", "name": "c"}, {"type": "double", "name": "d"}]},
      "granularitySpec": {"queryGranularity": "minute"},
      "metricsSpec": [
          {"type": "doubleSum", "name": "sum", "fieldName": "d"},
          {"type": "exactDistinct", "name": "texts", "fieldName": "a"},
          {"type": "exactDistinct", "name": "numbers", "fieldName": "b"},
          {"type": "hyperUnique", "name": "unique", "fieldName": "a"},
          {"type": "HLLSketchBuild", "name": "hll", "fieldName": "a", "lgK": 4},
          {"type": "thetaSketch", "name": "theta", "fieldName": "a", "size": 16},
          {"type": "quantilesDoublesSketch", "name": "quantiles", "fieldName": "d", "k": 2},
          {"type": "stringLast", "name": "last", "fieldName": "a"},
          {"type": "longFirst", "name": "first", "fieldName": "b"}]}}})");
  return kSpec;
}

MessageBatch samplePush(std::int64_t offset) {
  MessageBatch push{.from = {offset}, .to = {offset + 1}, .push = PushHead{.isJson = true}};
  std::string payloads;
  for (const std::int64_t number : {0, 1, 2}) {
    const auto event =
        fmt::format(R"({{"t":"2024-01-0{0}","a":["x","y{0}"],"b":{0},"d":1.{0}}})", number + 1);
    push.messages.push_back({{number}, static_cast<std::uint32_t>(event.size())});
    payloads += event;
  }
  push.payloads = Blob(payloads.append(kInputPadding, ' '));
  return push;
}

void withoutJavaScript(const std::function<void()>& read) {
  const ReachCheck check([](const Reach& reach) {
    if (reach.kind == Reach::Kind::JavaScript) {
      fail(ErrorKind::Forbidden, "JavaScript is not fuzzed");
    }
  });
  read();
}

}  // namespace henge::fuzz
