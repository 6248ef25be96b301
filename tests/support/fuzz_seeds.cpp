#include "tests/support/fuzz_seeds.h"

#include <cstdlib>
#include <fstream>

#include "core/base/error.h"
#include "core/format/checksum.h"
#include "tests/support/memory_files.h"

namespace firecrest::test {
namespace {

/// Larger ones would slow the fuzzer, and teach it no more.
constexpr size_t largest_seed = 1 << 14;

const char* folder() { return std::getenv("FIRECREST_FUZZ_SEEDS"); }

void keep(std::string_view format, std::string_view file) {
  if (!folder() || file.size() > largest_seed) return;
  const uint64_t name = format::checksum(std::as_bytes(std::span(file))) >> 1;
  std::ofstream(concat({folder(), "/", format, "/", name}), std::ios::binary) << file;
}

}  // namespace

bool keeps_seeds() { return folder() != nullptr; }

void keep_as_seed(std::string_view onnx_file) { keep("onnx", onnx_file); }

void keep_as_seed(const Graph& graph) {
  if (!folder()) return;
  try {
    keep("crest", saved_in_one_file(save_crest, graph));
    keep("onnx", saved_in_one_file(save_onnx, graph));
  } catch (const Error&) {
    // Not every graph that a test builds can be saved.
    return;
  }
}

}  // namespace firecrest::test
