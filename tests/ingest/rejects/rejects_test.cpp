#include "ingest/stream/live_generations.hpp"
#include "ingest/stream/reject_files.hpp"
#include "ingest/stream/reject_rewrite.hpp"
#include "storage/retention/garbage.hpp"
#include "tests/ingest/loading.hpp"
#include "tests/storage/retention/ledger.hpp"

namespace henge::test {
namespace {

using enum RejectReason;

/// Events arrive at second 100, so this takes the times from 90000 to 111000.
const std::string kWindow = R"("lateMessageRejectionPeriod": "PT10S", "earlyMessageRejectionPeriod": "PT10S",
                               "taskDuration": "PT1S")";
const std::string kTimeInU = R"("timestampSpec": {"column": "u", "format": "millis"})";
const std::string kTimeInT = R"("timestampSpec": {"column": "t", "format": "millis"})";

/// A leader, the catalog and a gateway, without their actors.
struct Keeper : Loader {
  Keeper() {
    post({kTimeInT, kWindow});
    numbering.version = ledger.commit(BeginEpoch{key()}).lastVersion;
    ledger.commit(AddPartitions{key(), numbering.version, {{partition, {0}}}});
  }

  void post(const SpecParts& parts) {
    spec = parts.stream();
    ledger.commit(PutSupervisor{spec.supervisor});
  }

  [[nodiscard]] StreamKey key() const { return spec.supervisor.stream; }
  [[nodiscard]] SupervisorState state() const { return ledger.catalog.stateOf(key().supervisor); }

  void ingest(const Lines& messages) {
    MessageBatch batch{partition, next};
    std::string payloads;
    for (const auto& message : messages) {
      batch.messages.push_back({{next.value++}, static_cast<std::uint32_t>(message.size()), fromMillis(777)});
      payloads += message;
    }
    batch.to = next;
    batch.payloads = Blob(payloads.append(kInputPadding, ' '));
    batch.earliestArrival = batch.latestArrival = fromMillis(100'000);
    std::vector<Part> parts;
    live.add(ingestBatches({&batch, 1}, parts, spec, context().work), {}, {});
  }

  /// The rejects alone.
  void publish() {
    const auto& open = live.open();
    ledger.commit(AppendGeneration{.stream = key(),
                                   .epoch = numbering.version,
                                   .generation = open.number,
                                   .from = open.from,
                                   .to = open.to,
                                   .segments = {},
                                   .attachments = storeRejects(open.rejects, numbering, *deepStorage),
                                   .rejectsLetGo = open.rejects.letGo,
                                   .maxRejectedBytes = spec.tuning.maxRejectedBytes});
    live.seal({});
  }

  void keep(const Lines& messages) {
    ingest(messages);
    publish();
  }

  [[nodiscard]] RejectListing listing() const {
    return {state(), {{key(), numbering.version, spec.tuning.maxRejectedBytes, live.rejects()}}};
  }

  /// Each as "OFFSET REASON TEXT".
  Lines list(const RejectPage& page = {}) {
    Lines lines;
    problems.clear();
    listing().visit(page, *deepStorage, [&](const RejectedMessage& message, const RejectedEvent& event) {
      const std::array names{"late", "early", "bad"};
      lines.push_back(fmt::format("{} {} {}", message.offset.value,
                                  names.at(static_cast<std::size_t>(event.reason)), message.textOf(event)));
      problems.push_back(event.problem);
    });
    return lines;
  }

  Version beginRewrite() { return ledger.commit(BeginRewrite{}).lastVersion; }

  RejectRewrite prepareReplay(ReasonFilter reason = {}) {
    return replayRejects(state(), reason, beginRewrite(), context());
  }

  /// The rows that it adds.
  Lines replay(ReasonFilter reason = {}) {
    return read(ledger.commit(prepareReplay(reason).change).segments);
  }

  void discard(ReasonFilter reason) {
    ledger.commit(discardRejects(key().supervisor, state(), reason, beginRewrite(), *deepStorage).change);
  }

  Ledger ledger;
  StreamSpec spec;
  Partition partition{"t", 0};
  Offset next;
  LiveGenerations live;
  SegmentNumbering numbering{};
  Lines problems;
};

TEST_CASE_METHOD(Keeper, "rejects are listed once, whether live, published or both") {
  keep({R"({"t":89999})", R"({"t":90000})", "", R"({"t":111000})", R"({"t":111001})"});
  ingest({"\xff junk", R"({"t":1})"});
  const Lines all{R"(0 late {"t":89999})", R"(4 early {"t":111001})", "5 bad \xff junk", R"(6 late {"t":1})"};
  for (int round = 0; round < 2; ++round) {
    CHECK(list() == all);
    CHECK(list({{}, 1, 2}) == Lines{all[1], all[2]});
    CHECK(list({Late, 1}) == Lines{all[3]});
    CHECK(listing().counts() == RejectCounts{{Late, 2}, {Early, 1}, {Unparseable, 1}});
    publish();
  }
}

TEST_CASE_METHOD(Keeper, "what the filter leaves out is not kept, even if it is late") {
  const auto without = [](std::string_view value) {
    return fmt::format(R"({}, "transformSpec": {{"filter": {{"type": "not", "field":
        {{"type": "selector", "dimension": "x", "value": "{}"}}}}}})",
                       kTimeInT, value);
  };
  post({without("a"), kWindow});
  keep({R"({"t":1,"x":"a"})", R"({"t":99000,"x":"a"})", R"({"t":2,"x":"b"} {"t":3,"x":"c"})", "junk"});
  CHECK(list() == Lines{R"(2 late {"t":2,"x":"b"})", R"(2 late {"t":3,"x":"c"})", "3 bad junk"});
  post({without("b"), kWindow});
  const auto replayed = prepareReplay();
  CHECK(std::tuple(replayed.stored, replayed.filtered, replayed.kept) == std::tuple(1U, 1U, 1U));
  CHECK(read(replayed.change.segments) == Lines{"__time=3 x=c"});
}

TEST_CASE_METHOD(Keeper, "every event with a bad time has a problem") {
  ingest(Lines(RowReport::kMaxSamples + 5, R"({"t":"never"})"));
  CHECK(list().size() == RowReport::kMaxSamples + 5);
  CHECK(std::ranges::none_of(problems, &std::string::empty));
}

TEST_CASE_METHOD(Keeper, "of a message with several events, only the rejected ones are replayed") {
  keep({R"({"t":99000,"u":9} {"t":1} {"u":2} {"t":99001,"u":9} {"t":999000} {"u":"x"})"});
  CHECK(replay(Late) == Lines{"__time=1"});
  discard(Early);
  CHECK(list() == Lines{R"(0 bad {"u":2})", R"(0 bad {"u":"x"})"});
  CHECK(prepareReplay().change.files.empty());
  post({kTimeInU});
  CHECK(replay() == Lines{"__time=2"});
  CHECK(list() == Lines{R"(0 bad {"u":"x"})"});
  CHECK(problems.at(0).find("[x]") != std::string::npos);
  CHECK(replay().empty());
}

TEST_CASE_METHOD(Keeper, "a message is cut anew only if none of its events is settled") {
  keep({"1,a\n2,b", "{\"t\":99000} {\"t\":5}\n3,c"});
  post({kTimeInT, R"("inputFormat": {"type": "csv", "columns": ["t", "x"], "skipHeaderRows": 5})"});
  CHECK(replay().empty());
  post({kTimeInT, R"("inputFormat": {"type": "csv", "columns": ["t", "x"]})"});
  CHECK(replay() == Lines{"__time=1 x=a", "__time=2 x=b"});
  CHECK(list() == Lines{R"(1 bad {"t":5})", "1 bad 3,c"});
  CHECK(problems.at(0).find("cuts the message differently") != std::string::npos);
  post({kTimeInT});
  CHECK(replay() == Lines{"__time=5"});
  CHECK(list() == Lines{"1 bad 3,c"});
}

TEST_CASE_METHOD(Keeper, "a replayed row of CSV still has its message's header") {
  post({kTimeInT, kWindow + R"(, "inputFormat": {"type": "csv", "findColumnsFromHeader": true})"});
  keep({"x,t\na,99000\nb,1\nc,99001"});
  CHECK(replay() == Lines{"__time=1 x=b"});
  CHECK(ledger.catalog.attachments.empty());
}

TEST_CASE_METHOD(Keeper, "an envelope is kept, taken off or made up, as the spec of the replay needs") {
  const std::string enveloped = R"("inputFormat": {"type": "kafka", "valueFormat": {"type": "json"},
                                                   "headerFormat": {"type": "string"}})";
  const std::string dimensions = R"(, "dimensionsSpec": {"dimensions": ["kafka.header.h", "kafka.offset"]})";
  const auto wrap = [](const std::string& value) {
    return MessageEnvelope{"t", 0, 42, fromMillis(555), {}, {{"h", "v"}}}.bytes() + value;
  };
  keep({R"({"x":1})"});
  post({kTimeInT, enveloped});
  keep({wrap(R"({"x":2})"), wrap(R"({"u":3})")});
  CHECK(list() == Lines{R"(0 bad {"x":1})", R"(1 bad {"x":2})", R"(2 bad {"u":3})"});
  post({kTimeInU});
  CHECK(replay() == Lines{"__time=3"});
  post({R"("timestampSpec": {"column": "kafka.timestamp", "format": "millis"})" + dimensions, enveloped});
  CHECK(replay() == Lines{"__time=555 kafka.header.h=v kafka.offset=42", "__time=777 kafka.offset=0"});
}

TEST_CASE_METHOD(Keeper, "the oldest rejects make way, and each is counted") {
  constexpr std::uint64_t kLimit = 20'000;
  post({kTimeInT, kWindow, fmt::format(R"("maxRejectedBytes": {})", kLimit)});
  for (int round = 1; round <= 30; ++round) {
    ingest(Lines(round % 7 == 0 ? 500 : 20, R"({"t":1})"));
    if (round % 3 == 0) {
      publish();
    }
    const auto kept = list();
    CHECK(kept.size() + listing().letGo() == static_cast<std::uint64_t>(next.value));
    CHECK(std::stoul(kept.at(0)) == listing().letGo());
    CHECK(listing().bytes() <= kLimit);
    CHECK((listing().letGo() == 0 || listing().bytes() > kLimit * 9 / 10));
    std::uint64_t inMemory = 0;
    for (const auto& generation : live.held()) {
      inMemory += generation.rejects.bytes;
    }
    CHECK(inMemory <= kLimit);
  }

  const auto before = std::pair(list(), listing().letGo());
  std::string manyEvents;
  for (int count = 0; count < 1000; ++count) {
    manyEvents += "{}";
  }
  keep({std::string(kLimit, 'x'), manyEvents});
  CHECK(std::pair(list(), listing().letGo() - 1001) == before);
}

TEST_CASE_METHOD(Keeper, "a replay is refused if anything that it rests on has changed") {
  keep({R"({"t":1})", "junk"});
  const auto first = prepareReplay();
  const auto checkRefused = [&] {
    const auto refusal = attempt([&] { ledger.commit(first.change); });
    REQUIRE(!refusal.ok());
    CHECK(refusal.error().kind() == ErrorKind::Conflict);
  };
  SECTION("by another replay") {
    CHECK(replay() == Lines{"__time=1"});
    checkRefused();
  }
  SECTION("by itself") {
    ledger.commit(first.change);
    checkRefused();
  }
  SECTION("by a discard") {
    discard({});
    checkRefused();
  }
  SECTION("by a new spec") {
    post({kTimeInU});
    checkRefused();
  }
  SECTION("by termination") {
    ledger.commit(EndSupervisor{key().supervisor});
    checkRefused();
  }
  SECTION("by the collection of its folder") {
    ledger.now += kUploadPatience;
    checkRefused();
  }
}

TEST_CASE_METHOD(Keeper, "collection takes the files of replayed events and of a replay that broke off") {
  keep({R"({"t":1})", "junk"});
  const auto original = state().attachments.at(0).key;
  const auto brokenOff = prepareReplay().change.segments.at(0).file.key;
  const auto segments = ledger.commit(prepareReplay().change).segments;
  ledger.now += kReceiptLifetime + kUploadPatience;
  keep({R"({"t":2})"});
  ledger.commit(BeginEpoch{key()});
  runSweep(planSweep(ledger.catalog, ledger.now, 0ms), *deepStorage, {});
  CHECK(!deepStorage->read(original));
  CHECK(!deepStorage->read(brokenOff));
  CHECK(read(segments) == Lines{"__time=1"});
  CHECK(list() == Lines{"1 bad junk", R"(2 late {"t":2})"});
}

TEST_CASE_METHOD(Keeper, "rejects go with their datasource's last segment, once nothing feeds it") {
  keep({R"({"t":1})", "junk"});
  const auto kill = [&] {
    auto submit = killOf(std::to_string(ledger.catalog.position.value));
    submit.task.datasource = "events";
    const auto version = ledger.begin(submit);
    ledger.commit(KillBatch{submit.task.id, version, {{"events"}}});
    ledger.commit(EndTask{submit.task.id, version, {}});
    return list().size();
  };
  CHECK(kill() == 2);
  replay();
  ledger.commit(EndSupervisor{key().supervisor});
  CHECK(kill() == 1);
  ledger.commit(MarkUnused{{"events"}});
  CHECK(kill() == 0);
}

TEST_CASE_METHOD(Keeper, "the catalog holds a bounded number of reject files") {
  for (std::size_t count = 0; count < kMaxRejectFiles + 2; ++count) {
    keep({"junk"});
    live.releaseBelow(count);
  }
  CHECK(ledger.catalog.attachments.size() == kMaxRejectFiles);
  CHECK(listing().letGo() == 2);
  CHECK(list({{}, 0, 1}) == Lines{"2 bad junk"});
}

}  // namespace
}  // namespace henge::test
