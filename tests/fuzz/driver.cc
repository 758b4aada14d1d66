// libFuzzer's entry points: fuzzer --target=NAME [LIBFUZZER_FLAG...] [CORPUS_FOLDER |
// INPUT_FILE...]
//
// The targets share one program because that takes less time to build and to lint than one each.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "fuzz/target.h"
#include "support/temp_directory.h"

namespace footfall::fuzz {
namespace {

void (*chosen_check)(std::string_view) = nullptr;

Target ChooseTarget(std::span<char* const> arguments) {
  const std::map<std::string, Target (*)()> by_flag = {
      {"--target=aof", AofTarget},       {"--target=config", ConfigTarget},
      {"--target=fine", FineTarget},     {"--target=import", ImportTarget},
      {"--target=rdb", RdbTarget},       {"--target=reply", ReplyTarget},
      {"--target=resp", RespTarget},     {"--target=rows", RowsTarget},
      {"--target=sketch", SketchTarget},
  };
  for (const char* argument : arguments) {
    if (const auto found = by_flag.find(argument); found != by_flag.end()) return found->second();
  }
  fmt::print(stderr, "Expected one of:\n");
  for (const auto& [flag, make] : by_flag) fmt::print(stderr, "  {}\n", flag);
  std::_Exit(2);
}

std::string DictionaryText(const Target& target) {
  std::string text;
  for (const std::string& word : target.dictionary) {
    const std::vector<std::uint8_t> bytes(word.begin(), word.end());
    text += fmt::format("\"\\x{:02x}\"\n", fmt::join(bytes, "\\x"));
  }
  return text;
}

// libFuzzer takes seeds and a dictionary only from files.
std::vector<std::string> FlagsFor(const Target& target) {
  static const TempDirectory folder;
  const std::string dictionary = folder.path() / "dictionary";
  WriteFile(dictionary, DictionaryText(target));
  std::vector<std::string> seeds;
  for (const std::string& seed : target.seeds) {
    WriteFile(seeds.emplace_back(folder.path() / std::to_string(seeds.size())), seed);
  }
  return {"-dict=" + dictionary, fmt::format("-seed_inputs={}", fmt::join(seeds, ",")),
          fmt::format("-max_len={}", target.max_input_bytes), "-timeout=30"};
}

void Initialize(int& argc, char**& argv) {
  static std::vector<char*> arguments(argv, argv + argc);
  const Target target = ChooseTarget(arguments);
  chosen_check = target.check;

  // Ours go first, so that the caller's override them.
  static std::vector<std::string> flags = FlagsFor(target);
  for (std::string& flag : flags) arguments.insert(arguments.begin() + 1, flag.data());
  argc = static_cast<int>(arguments.size());
  argv = arguments.data();
}

}  // namespace
}  // namespace footfall::fuzz

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  footfall::fuzz::Initialize(*argc, *argv);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  footfall::fuzz::chosen_check({reinterpret_cast<const char*>(data), size});
  return 0;
}
