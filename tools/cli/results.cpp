#include "tools/cli/results.h"

#include <algorithm>
#include <numeric>

#include "tools/cli/platform.h"

namespace firecrest::cli {
namespace {

/// Each graph has its own handles for strings.
void copy_elements(const TensorView& from, const StringTable& from_strings, const TensorView& into,
                   StringTable& into_strings) {
  std::ranges::copy(from.bytes(), into.bytes().begin());
  if (into.dtype != DType::string) return;
  for (uint32_t& handle : into.elements<uint32_t>()) handle = into_strings.intern(from_strings.text(handle));
}

Tensor copy_tensor(const TensorView& from, const StringTable& from_strings, StringTable& into_strings) {
  Tensor copy(from.dtype, {from.shape.begin(), from.shape.end()});
  copy_elements(from, from_strings, copy.view(), into_strings);
  return copy;
}

Container copy_container(Container value, const StringTable& from_strings, StringTable& into_strings) {
  for (Tensor& item : value.items) item = copy_tensor(item.view(), from_strings, into_strings);
  for (Tensor& keys : value.keys) keys = copy_tensor(keys.view(), from_strings, into_strings);
  return value;
}

}  // namespace

Results run_once(Graph graph, RunMode mode, const std::vector<Feed>& feeds, StringTable& strings) {
  Session session(std::move(graph), mode == RunMode::as_written ? nullptr : make_tuned_backend(),
                  mode == RunMode::optimized);
  std::vector<size_t> wanted(session.outputs().size());
  std::iota(wanted.begin(), wanted.end(), 0);
  session.begin(wanted);
  for (size_t index = 0; index < session.inputs().size(); ++index) {
    const auto& [name, type] = session.inputs()[index];
    const Container& value = std::ranges::find(feeds, name, &Feed::name)->value;
    if (type.is_tensor()) {
      const TensorView from = value.items[0].view();
      copy_elements(from, strings, session.feed(index, from.dtype, from.shape), session.strings());
    } else {
      session.feed_container(index, copy_container(value, strings, session.strings()));
    }
  }
  constexpr double slice_milliseconds = 1000;
  while (!session.advance(slice_milliseconds)) {
  }

  Results results;
  for (const size_t index : wanted) {
    const auto& [name, type] = session.outputs()[index];
    results.push_back(
        {name, type.is_tensor()
                   ? Container{.items = {copy_tensor(session.output(index), session.strings(), strings)}}
                   : copy_container(session.output_container(index), session.strings(), strings)});
  }
  return results;
}

}  // namespace firecrest::cli
