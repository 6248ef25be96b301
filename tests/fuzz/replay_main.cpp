// firecrest_replay TARGET FOLDER [MUTANTS SEED SCRATCH]: tries each file in the folder, or else so many
// mutants of them, for builds that have no libFuzzer. Each mutant is first written to SCRATCH, which outlasts
// a crash.
#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <vector>

#include "tests/fuzz/targets.h"

using namespace firecrest::fuzz;

// NOLINTNEXTLINE(bugprone-exception-escape): one that escapes is a finding.
int main(int count, char** values) {
  const std::vector<std::string> arguments(values + 1, values + count);
  const Target& target = target_named(arguments.at(0));
  const bool mutates = arguments.size() > 2;

  std::vector<std::filesystem::path> paths(std::filesystem::directory_iterator(arguments.at(1)), {});
  std::ranges::sort(paths);
  std::vector<std::string> files;
  for (const std::filesystem::path& path : paths) {
    std::ifstream stream(path, std::ios::binary);
    files.emplace_back(std::istreambuf_iterator<char>(stream), std::istreambuf_iterator<char>());
    if (mutates) continue;
    std::fprintf(stderr, "%s\n", path.c_str());
    target.try_file(files.back());
  }
  if (!mutates) return 0;

  Dice dice(std::stoul(arguments.at(3)));
  for (size_t left = std::stoul(arguments[2]); left > 0; --left) {
    const std::string& file = dice.pick(files);
    const std::string mutant = target.mutate(file, dice.pick(files), dice);
    std::ofstream(arguments.at(4), std::ios::binary) << mutant;
    target.try_file(mutant);
  }
}
