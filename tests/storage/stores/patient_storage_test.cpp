#include "storage/patient_storage.hpp"

#include "tests/support/assertions.hpp"
#include "tests/support/memory_file_system.hpp"

namespace henge::test {
namespace {

struct Outage {
  /// Calls `meanwhile` when a wait begins.
  PatientStorage patient(const std::function<void()>& meanwhile, Millis patience = kOutagePatience) {
    return {*storage,
            {memory, executor, clock, SteadyTime::max(), stopping.get_token()},
            [meanwhile](const std::string&) { meanwhile(); },
            patience};
  }

  MemoryBudget memory{0};
  InlineExecutor executor;
  SystemClock clock;
  std::stop_source stopping;
  MemoryFileSystem files;
  std::unique_ptr<DeepStorage> storage = openFolderStorage(files, "/deep");
};

TEST_CASE_METHOD(Outage, "a write that fails at any step is carried through, and counts as one's own") {
  files.failAfter(GENERATE(range<std::size_t>(0, 9)));
  CHECK(patient([&] { files.failAfter(SIZE_MAX); }).create("key", "mine"));
  CHECK(storage->read("key").value().bytes() == "mine");
}

TEST_CASE_METHOD(Outage, "a key that another took during the outage is not one's own") {
  files.failAfter(0);
  auto waiting = patient([&] {
    files.failAfter(SIZE_MAX);
    storage->create("key", "theirs");
  });
  CHECK_FALSE(waiting.create("key", "mine"));
  CHECK_FALSE(waiting.create("key", "theirs"));
}

TEST_CASE_METHOD(Outage, "waiting ends when it is cancelled, or has lasted too long") {
  files.failAfter(0);
  CHECK_FAILS(patient([] {}, 50ms).create("key", "mine"), Unavailable, "The disk has failed");
  CHECK_FAILS(patient([&] { stopping.request_stop(); }).create("key", "mine"), Cancelled, "cancelled");
}

}  // namespace
}  // namespace henge::test
