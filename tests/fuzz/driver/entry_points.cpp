// What libFuzzer calls. Usage: henge-fuzz --target=NAME [LIBFUZZER'S FLAGS] FOLDER | FILE...
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/bytes.hpp"
#include "tests/fuzz/driver/text_mutator.hpp"
#include "tests/fuzz/target.hpp"

namespace henge::fuzz {
namespace {

const Target* chosen = nullptr;
TextMutator textMutator;

void seed(const std::filesystem::path& corpus) {
  for (const auto& inputs : {chosen->written(), keptInputsOf(*chosen)}) {
    for (const auto& input : inputs) {
      std::ofstream(corpus / fmt::format("kept-{:08x}", checksum(input)), std::ios::binary) << input;
    }
  }
  for (const auto& file : std::filesystem::directory_iterator(corpus)) {
    // The fuzzer's own finds have a digest for a name, and are mostly noise.
    if (file.path().filename().string().find('-') != std::string::npos) {
      textMutator.learn((std::ostringstream() << std::ifstream(file.path()).rdbuf()).str());
    }
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t room);

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  constexpr std::string_view kFlag = "--target=";
  const std::span words(*arguments, *count);
  const std::string_view first = words.size() > 1 ? words[1] : "";
  chosen = &targetNamed(first.starts_with(kFlag) ? first.substr(kFlag.size()) : "");
  if (std::filesystem::is_directory(words.back())) {
    seed(words.back());
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  succeeds([&] { chosen->run({data, size}); });
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  if (chosen->form == Target::Form::InPlace && size > 0) {
    const auto start = random() % size;
    const auto length = std::min<std::size_t>(size - start, std::size_t{1} << (random() % 4));
    LLVMFuzzerMutate(data + start, length, length);
    return size;
  }
  if (chosen->form == Target::Form::Text && random() % 4 != 0) {
    return textMutator.mutate({data, size}, random).copy(data, room);
  }
  return LLVMFuzzerMutate(data, size, room);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace henge::fuzz
