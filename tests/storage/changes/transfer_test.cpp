#include "storage/retention/garbage.hpp"
#include "storage/retention/rule_book.hpp"
#include "tests/storage/retention/ledger.hpp"

namespace henge::test {
namespace {

/// Has a partly hidden segment, an unused one, rules, a config and a stream, and another datasource.
Ledger exportingLedger() {
  Ledger ledger;
  ledger.load({{"wiki_old", hours(0, 2)}, {"wiki_unused", hours(5, 6)}});
  ledger.load({{"wiki_new", hours(1, 2)}}, {hours(1, 2)});
  ledger.load({{"other_1", hours(0, 1)}}, {}, "other");
  ledger.commit(MarkUnused{{.ids = std::set<SegmentId>{{"wiki_unused"}}}});
  ledger.commit(PutRules{"wiki", R"([{"type":"loadForever"}])"});
  ledger.commit(PutSettings{{{"compaction/wiki", "config"}, {"compaction/wikipedia", "other"}}});
  ledger.commit(PutSupervisor{{wikiStream(), "{}"}});
  const auto epoch = ledger.commit(BeginEpoch{wikiStream()}).lastVersion;
  ledger.commit(AddPartitions{wikiStream(), epoch, offsetsOf({7, 8}), {{"topic", "cluster"}}, "topic"});
  ledger.commit(ListLogCopies{wikiStream(), epoch, LogCopies{{{"disk"}}, {wikiStream(), "secret"}}});
  return ledger;
}

struct Importing : Ledger {
  FinishImport beginImport() {
    FinishImport finish{commit(beginningOf(contents)).lastVersion, contents};
    nameForImport(finish.contents, finish.version);
    return finish;
  }

  DatasourceContents contents = contentsOf(exportingLedger().catalog, "wiki");
};

TEST_CASE_METHOD(Importing, "an import brings all of a datasource in one record, under new ids") {
  CHECK_FALSE(contents.streams.at(0).log);
  CHECK_FAILS(contentsOf(catalog, "wiki"), NotFound, "no datasource [wiki]");
  const auto finish = beginImport();
  const auto position = commit(finish).position;

  const auto imported = contentsOf(catalog, "wiki");
  REQUIRE(imported.segments.size() == 2);
  const auto& halved = imported.segments[0];
  CHECK(halved.visible() == Intervals{hours(0, 1)});
  CHECK(halved.published == position);
  CHECK(halved.file.id == segmentIdOf("wiki", hours(0, 2), finish.version, 0));
  CHECK(halved.file.key == folderOf(finish.version) + "/0.henge");
  CHECK(imported.rules == contents.rules);
  CHECK(catalog.settings.contains(fmt::format("{}wiki/{:020}", kRuleHistorySettings, position.value)));
  CHECK(imported.compaction == "config");
  CHECK(imported.supervisors.at(0).revision == position);
  const auto& stream = imported.streams.at(0);
  CHECK(stream.offsets == offsetsOf({7, 8}));
  CHECK(stream.clusters.at("topic") == "cluster");
  CHECK(stream.epoch > finish.version);
  CHECK(planSweep(catalog, now, 0s).folders.at(folderOf(finish.version)).size() == 2);
}

TEST_CASE_METHOD(Importing, "an import is refused if its names are taken, also at its end") {
  const auto finish = beginImport();
  const auto checkRefused = [&](const std::string& cause) {
    CHECK_FAILS(beginImport(), Conflict, cause);
    CHECK_FAILS(commit(finish), Conflict, cause);
  };
  SECTION("by a segment") {
    load({{"a", hours(9, 10)}});
    checkRefused("it has segments");
  }
  SECTION("by an unused segment") {
    load({{"a", hours(9, 10)}});
    commit(MarkUnused{{"wiki"}});
    checkRefused("it has unused segments");
  }
  SECTION("by a task") {
    commit(submitOf("load"));
    checkRefused("task [load]");
  }
  SECTION("by a supervisor of the datasource") {
    commit(PutSupervisor{{{"wiki", {"another"}}, "{}"}});
    checkRefused("supervisor [another] feeds it");
  }
  SECTION("by a supervisor of that id") {
    commit(PutSupervisor{{{"other", {"edits"}}, "{}"}});
    checkRefused("Supervisor [edits] already exists");
  }
  SECTION("by another import") {
    commit(beginImport());
    checkRefused("it has segments");
  }
}

TEST_CASE_METHOD(Importing, "the files of an import that does not finish are collected") {
  const auto finish = beginImport();
  CHECK(planSweep(catalog, now + 1h, 0s).folders.empty());
  if (GENERATE(true, false)) {
    commit(AbandonImport{finish.version});
  } else {
    now += kUploadPatience;
  }
  CHECK(planSweep(catalog, now, 0s).folders.contains(folderOf(finish.version)));
  CHECK_FAILS(checkImportIsOpen(catalog, finish.version, now), Conflict, "has ended");
  CHECK_FAILS(commit(finish), Conflict, "has ended");
}

TEST_CASE_METHOD(Importing, "an import replaces the offsets that an earlier datasource of its name left") {
  auto second = wikiStream();
  second.group = 1;
  const auto epoch = commit(BeginEpoch{second}).lastVersion;
  commit(AddPartitions{second, epoch, offsetsOf({50, 50, 50})});
  commit(ListLogCopies{second, epoch, std::nullopt});
  const Offsets unpushed{{logPartitionOf(second), {0}}};
  const Offsets pushed{{logPartitionOf(second), {4}}};
  commit(AppendGeneration{second, epoch, 0, unpushed, pushed, {}, {{.key = "receipts"}}});

  commit(beginImport());
  CHECK(catalog.streams.at(wikiStream()).offsets == offsetsOf({7, 8}));
  CHECK(catalog.streams.at(second).offsets == pushed);
  CHECK(catalog.streams.at(second).generation == 1);
  CHECK(catalog.attachments.empty());
  CHECK_FAILS(commit(AddPartitions{second, epoch, {}}), Conflict, "taken over");
}

TEST_CASE("a hold keeps a datasource's retired files until it is released or lapses") {
  auto ledger = exportingLedger();
  ledger.commit(HoldFiles{"export", "wiki"});
  ledger.load({}, {hours(0, 2)});
  ledger.load({}, {hours(0, 2)}, "other");
  const auto filesToDelete = [&] { return planSweep(ledger.catalog, ledger.now, 0s).files.size(); };
  ledger.now += kHoldLifetime - 1s;
  CHECK(filesToDelete() == 1);
  SECTION("released") {
    ledger.commit(ReleaseFiles{"export"});
    CHECK(filesToDelete() == 3);
  }
  SECTION("prolonged, and then lapsed") {
    ledger.commit(HoldFiles{"export", "wiki"});
    ledger.now += 1s;
    CHECK(filesToDelete() == 1);
    ledger.now += kHoldLifetime;
    CHECK(filesToDelete() == 3);
    ledger.commit(HoldFiles{"another", "third"});
  }
  CHECK_FALSE(ledger.catalog.holds.contains("export"));
}

}  // namespace
}  // namespace henge::test
