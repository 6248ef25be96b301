#include "tests/fuzz/targets.h"

#include <algorithm>

#include "core/base/error.h"
#include "tests/fuzz/model_use.h"
#include "tests/fuzz/mutation.h"
#include "tests/fuzz/refusal.h"
#include "tests/fuzz/small_memory.h"
#include "tests/support/memory_files.h"
#include "tools/cli/npy.h"

namespace firecrest::fuzz {
namespace {

void use_npy(std::string_view file) {
  StringTable strings;
  const Tensor tensor = cli::read_npy(*test::source_of(file), strings);
  std::string written;
  test::StringSink sink(written);
  cli::write_npy(tensor, strings, sink);
  const Tensor again = cli::read_npy(*test::source_of(written), strings);
  if (again.shape() != tensor.shape() || !std::ranges::equal(again.view().bytes(), tensor.view().bytes()))
    fail(ErrorCode::internal, {"An array has changed by being written and read."});
}

constexpr Target targets[] = {
    {"onnx", use_model, mutate_onnx}, {"crest", use_model, mutate_crest}, {"npy", use_npy, mutate_npy}};

}  // namespace

void Target::try_file(std::string_view file) const {
  const SmallMemory small_memory;
  unless_refused([&] { use(file); });
}

const Target& target_named(std::string_view name) {
  const Target* found = std::ranges::find(targets, name, &Target::name);
  if (found == std::end(targets)) fail(ErrorCode::invalid_input, {"No target is called \"", name, "\"."});
  return *found;
}

}  // namespace firecrest::fuzz
