#include "base/mapped_pages.hpp"

#include "tests/support/assertions.hpp"
#include "tests/support/memory_file_system.hpp"

namespace henge::test {
namespace {

TEST_CASE("Released pages read as before") {
  MemoryFileSystem inMemory;
  FileSystem& files = GENERATE(true, false) ? localFileSystem() : inMemory;
  const auto folder = std::filesystem::temp_directory_path();
  const std::string bytes(kMiB, 'x');
  createFolders(files, folder);
  const auto mapped = spillToDisk(files, folder, bytes);
  releasePages(files, mapped);
  CHECK((mapped.bytes() == bytes));
}

}  // namespace
}  // namespace henge::test
