#include "actors/metadata/metadata.hpp"

#include "base/log.hpp"
#include "tests/actors/client.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/memory_file_system.hpp"
#include "tests/support/temporary_folder.hpp"

namespace henge::test {
namespace {

struct Coordinators {
  Coordinators() { log::setLevel(log::Level::Error); }
  Coordinators(const Coordinators&) = delete;
  Coordinators& operator=(const Coordinators&) = delete;
  ~Coordinators() { runtime.shutDown(); }

  std::shared_ptr<MetadataStore> open(const std::string& name) {
    return std::make_shared<MetadataStore>(folder.path() / name, *storage, random.next(),
                                           MetadataLimits{.checkpointRecords = 4});
  }

  Ref<MetadataProtocol> lead(const std::shared_ptr<MetadataStore>& store) {
    return runtime.spawn<Metadata>(services, store, store->takeOver(random.next(), runtime.clock().now()));
  }

  Position commit(const Ref<MetadataProtocol>& metadata) {
    return client.ask(metadata, services.commitOf(ApplyRules{})).position;
  }

  TemporaryFolder folder;
  MemoryFileSystem files;
  MemoryBudget memory{kGiB};
  std::unique_ptr<DeepStorage> storage = openFolderStorage(files, "/deep");
  Random random{1};
  CommonIdCache idCache{memory};
  Runtime runtime{{Runtime::Options::Mode::Simulated}};
  Services services{runtime, memory, files, *storage, random, idCache, {}, "/spill"};
  Client client{runtime};
};

TEST_CASE_METHOD(Coordinators, "the metadata actor stops once it is deposed, also if it is idle") {
  const auto store = open("first");
  const auto deposed = lead(store);
  runtime.simulate(1min);
  CHECK(commit(deposed).value == 2);

  const auto successor = lead(GENERATE(true, false) ? store : open("second"));
  if (GENERATE(true, false)) {
    CHECK_FAILS(commit(deposed), Unavailable, "");
  } else {
    runtime.simulate(4s);
  }
  CHECK_FAILS(client.ask(deposed, GetStatus{}), Unavailable, "");
  CHECK(commit(successor).value == 4);
}

TEST_CASE_METHOD(Coordinators, "the metadata actor has checkpoints written, and the journal trimmed") {
  const auto metadata = runtime.spawn<Metadata>(services, open("first"));
  for (int commits = 0; commits < 13; ++commits) {
    commit(metadata);
  }
  CHECK(listCheckpoints(*storage).newest().value == 12);
  CHECK(storage->list("journal").size() == 6);
}

}  // namespace
}  // namespace henge::test
