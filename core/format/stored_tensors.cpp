#include "core/format/stored_tensors.h"

#include <algorithm>
#include <cmath>

#include "core/format/checksum.h"
#include "core/kernels/cast.h"

namespace firecrest::format {
namespace {

constexpr uint64_t largest_in_graph = 1024;
/// Halving less saves little, and biases and the like are the most sensitive to it.
constexpr uint64_t largest_never_halved = 4096;

uint64_t bytes_in(const Constant& constant) { return byte_size(constant.dtype(), constant.shape()); }

/// Whether the largest finite magnitude is a normal float16, so that it neither overflows nor loses digits.
bool suits_float16(const Tensor& tensor) {
  float largest = 0;
  for (const float value : tensor.elements<float>()) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return largest == 0 || (largest >= 0x1p-14F && largest <= 65504);
}

Tensor to_float16(const Tensor& tensor) {
  Tensor halved(DType::float16, tensor.shape());
  cast_elements(DType::float32, tensor.view().bytes().data(), tensor.view().count(), DType::float16,
                halved.view().bytes().data());
  return halved;
}

/// Lists each handle once, with the storage that its dtype, size and readers call for.
class Collector {
 public:
  void visit(const Graph& graph) {
    for (const Operator* op : graph.sorted_operators()) {
      for (size_t index = 0; index < op->inputs().size(); ++index)
        visit(op->inputs()[index], op->def().input_port(index).need == Need::data_for_shape);
      for (const Graph* body : op->bodies()) visit(*body);
    }
    for (const GraphOutput& output : graph.outputs()) visit(output.variable, false);
  }

  std::vector<StoredTensor> found;

 private:
  void visit(const Variable* value, bool decides_shape) {
    if (!value || !value->constant()) return;
    const Constant& constant = *value->constant();
    const auto [entry, is_new] = positions_.emplace(constant.identity(), found.size());
    if (is_new) found.push_back({constant, Storage::exact});
    if (decides_shape || constant.dtype() == DType::string || bytes_in(constant) <= largest_in_graph)
      found[entry->second].storage = Storage::in_graph;
  }

  std::unordered_map<const void*, size_t> positions_;
};

}  // namespace

Tensor StoredTensor::load() const {
  return storage == Storage::halved ? to_float16(constant.load()) : constant.load();
}

StoredTensors::StoredTensors(const Graph& graph, const SaveOptions& options) : options_(options) {
  Collector collector;
  collector.visit(graph);
  for (const StoredTensor& tensor : collector.found) {
    if (tensor.storage != Storage::in_graph) total_work_ += 2 * bytes_in(tensor.constant);
  }
  for (StoredTensor& tensor : collector.found) add(std::move(tensor));
}

void StoredTensors::add(StoredTensor tensor) {
  const Constant& constant = tensor.constant;
  Tensor elements = constant.load();
  if (options_.float16_weights && tensor.storage == Storage::exact && constant.dtype() == DType::float32 &&
      bytes_in(constant) > largest_never_halved && suits_float16(elements)) {
    tensor.storage = Storage::halved;
    elements = to_float16(elements);
  }
  tensor.checksum = checksum(elements.view().bytes());

  const auto [first, last] = by_checksum_.equal_range(tensor.checksum);
  const auto twin = std::find_if(first, last, [&](const auto& candidate) {
    const StoredTensor& other = tensors_[candidate.second];
    return other.storage == tensor.storage && other.constant.dtype() == constant.dtype() &&
           other.constant.shape() == constant.shape() &&
           std::ranges::equal(other.load().view().bytes(), elements.view().bytes());
  });
  const bool is_new = twin == last;
  indices_[constant.identity()] = is_new ? tensors_.size() : twin->second;
  if (tensor.storage != Storage::in_graph) report(constant, is_new ? 1 : 2);
  if (!is_new) return;
  by_checksum_.emplace(tensor.checksum, tensors_.size());
  tensors_.push_back(std::move(tensor));
}

Tensor StoredTensors::load_to_write(size_t index) {
  Tensor elements = tensors_[index].load();
  report(tensors_[index].constant, 1);
  return elements;
}

void StoredTensors::report(const Constant& constant, uint64_t passes) {
  work_done_ += passes * bytes_in(constant);
  if (options_.on_progress) options_.on_progress(work_done_, total_work_);
}

}  // namespace firecrest::format
