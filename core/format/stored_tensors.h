#pragma once

#include <unordered_map>
#include <vector>

#include "core/format/save.h"

namespace firecrest::format {

enum class Storage : uint8_t {
  /// Among the nodes. For strings, small tensors, and those that inference reads.
  in_graph,
  /// A weight, which is written by itself.
  exact,
  /// A float32 weight that is written as float16.
  halved,
};

struct StoredTensor {
  Constant constant;
  Storage storage;
  /// Of the stored bytes.
  uint64_t checksum = 0;

  DType dtype() const { return storage == Storage::halved ? DType::float16 : constant.dtype(); }
  uint64_t size() const { return byte_size(dtype(), constant.shape()); }
  /// The elements as they are stored.
  Tensor load() const;
};

/// The distinct constants of a graph and its bodies, in order of first use.
class StoredTensors {
 public:
  /// Loads each constant, to hash it. `options` must outlive this.
  StoredTensors(const Graph& graph, const SaveOptions& options);

  std::span<const StoredTensor> all() const { return tensors_; }
  /// The same for equal constants.
  size_t index_of(const Constant& constant) const { return indices_.at(constant.identity()); }
  /// `load`, counted as progress. It is for one call on each weight.
  Tensor load_to_write(size_t index);

 private:
  void add(StoredTensor tensor);
  void report(const Constant& constant, uint64_t passes);

  const SaveOptions& options_;
  std::vector<StoredTensor> tensors_;
  std::unordered_map<const void*, size_t> indices_;
  std::unordered_multimap<uint64_t, size_t> by_checksum_;
  uint64_t work_done_ = 0;
  uint64_t total_work_ = 0;
};

}  // namespace firecrest::format
