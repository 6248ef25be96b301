#pragma once

#include <optional>
#include <vector>

#include "core/base/error.h"
#include "core/graph/op_def.h"
#include "core/graph/value_type.h"

namespace firecrest {

/// What an `OpDef`'s `infer` reads and writes. Inputs and outputs are numbered as their ports are.
class Inference {
 public:
  /// Before a run, `data` holds the inputs whose contents are at hand. At load it is empty.
  Inference(const Operator& op, std::span<const ValueType* const> inputs, std::span<const TensorView> data);

  const OpDef& def() const;
  const Attributes& attributes() const;
  size_t input_count() const { return inputs_.size(); }
  bool has(size_t input) const { return input < inputs_.size() && inputs_[input] != nullptr; }
  const ValueType& type(size_t input) const { return *inputs_[input]; }
  DType dtype(size_t input) const { return type(input).dtype; }
  const Dims& shape(size_t input) const { return *type(input).shape; }
  /// The contents of a small integer input, or null where unknown. Before a run they are always known for
  /// an integer input of rank 0 or 1 that `decides_shape`.
  const Dims* elements(size_t input) const { return type(input).elements ? &*type(input).elements : nullptr; }
  /// `elements`, where all are integers.
  std::optional<Ints> ints(size_t input) const;
  /// The contents of a constant input of any numeric dtype, or before a run of one that `decides_shape`.
  std::optional<std::vector<double>> numbers(size_t input) const;

  size_t output_count() const;
  bool wants(size_t output) const;
  /// Starts with the dtype set and the rank unknown. `elements` is dropped where the type cannot hold them.
  ValueType& output(size_t index = 0) { return outputs_[index]; }
  void set_shape(Dims shape, size_t output = 0) { outputs_[output].shape = std::move(shape); }

  std::vector<ValueType> take_outputs() { return std::move(outputs_); }

 private:
  const Operator& op_;
  std::span<const ValueType* const> inputs_;
  std::span<const TensorView> data_;
  std::vector<ValueType> outputs_;
};

/// For `infer` and kernels: refuses operands with a sentence that gives what was expected and what came.
/// The caller adds which operator it was.
[[noreturn]] inline void reject(std::initializer_list<Text> why) { fail(ErrorCode::invalid_model, why); }

/// The one size of two that must be equal, preferring an integer. Rejects if they never are: `what` is the
/// sentence's subject, such as "The inner dimensions".
Dim unify(Dim a, Dim b, std::string_view what);

/// `rank` sizes that only a run will tell.
Dims unknown_dims(size_t rank);

/// Checks the operator's inputs against its descriptor and gives the type of each output port.
/// An absent optional input is null.
std::vector<ValueType> infer_outputs(const Operator& op, std::span<const ValueType* const> inputs,
                                     std::span<const TensorView> data = {});

}  // namespace firecrest
