#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/dtype.h"

namespace firecrest {

using Ints = std::vector<int64_t>;
using IntSpan = std::span<const int64_t>;

/// The product of sizes that `byte_size` has accepted.
int64_t element_count(IntSpan shape);

/// Throws for a negative size, and past the limits on rank and bytes.
size_t byte_size(DType dtype, IntSpan shape);

/// "[1, 3, 224, 224]".
std::string to_string(IntSpan shape);

/// Row-major elements that somebody else owns. An optional operand that is left out has no dtype.
struct TensorView {
  DType dtype = DType::undefined;
  IntSpan shape;
  void* data = nullptr;

  bool present() const { return dtype != DType::undefined; }
  size_t rank() const { return shape.size(); }
  size_t count() const { return static_cast<size_t>(element_count(shape)); }
  std::span<std::byte> bytes() const { return {static_cast<std::byte*>(data), byte_size(dtype, shape)}; }
  template <typename T>
  std::span<T> elements() const {
    return {static_cast<T*>(data), count()};
  }
};

/// Kernels take a bool to be 0 or 1, and a file may hold any byte. Other dtypes are left alone.
void normalize_bools(const TensorView& tensor);

/// A tensor that owns its storage. Copies share it.
class Tensor {
 public:
  Tensor() = default;
  /// The elements start uninitialised.
  Tensor(DType dtype, Ints shape);

  DType dtype() const { return dtype_; }
  const Ints& shape() const { return shape_; }
  /// Valid while this object lives and stays where it is.
  TensorView view() const { return {dtype_, shape_, buffer_ ? buffer_->data() : nullptr}; }
  template <typename T>
  std::span<T> elements() const {
    return view().elements<T>();
  }

 private:
  DType dtype_ = DType::undefined;
  Ints shape_;
  std::shared_ptr<Buffer> buffer_;
};

}  // namespace firecrest
