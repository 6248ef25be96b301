// firecrest_fuzz --target=NAME, with libFuzzer's own flags and folders. It leaves those with two dashes to
// us.
#include <algorithm>
#include <span>

#include "tests/fuzz/targets.h"

namespace {

using namespace firecrest::fuzz;

const Target* target = nullptr;

std::string_view as_text(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

size_t write_mutant(std::string_view file, std::string_view other, std::span<uint8_t> into, unsigned seed) {
  Dice dice(seed);
  const std::string mutant = target->mutate(file, other, dice);
  const size_t size = std::min(mutant.size(), into.size());
  std::copy_n(mutant.begin(), size, into.begin());
  return size;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these.
extern "C" {

int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  constexpr std::string_view flag = "--target=";
  std::string_view name;
  for (const std::string_view argument : std::span(*arguments, *count)) {
    if (argument.starts_with(flag)) name = argument.substr(flag.size());
  }
  target = &target_named(name);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  target->try_file(as_text(data, size));
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  return write_mutant(as_text(data, size), as_text(data, size), {data, most}, seed);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* other, size_t other_size,
                                 uint8_t* into, size_t most, unsigned seed) {
  return write_mutant(as_text(data, size), as_text(other, other_size), {into, most}, seed);
}
}
// NOLINTEND(readability-identifier-naming)
