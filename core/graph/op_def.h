#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/limits.h"
#include "core/base/string_table.h"
#include "core/base/tensor.h"
#include "core/graph/attributes.h"

namespace firecrest {

class Builder;
class Inference;
class LateValues;
class Operator;
class RandomSource;
class Variable;
struct ElementLoops;
struct OpDef;

/// The domain of the operators that only our passes create.
inline constexpr std::string_view firecrest_domain = "ai.firecrest";
inline constexpr std::string_view ml_domain = "ai.onnx.ml";
/// ONNX Runtime's own operators.
inline constexpr std::string_view microsoft_domain = "com.microsoft";

enum class Arity : uint8_t {
  required,
  optional,
  /// One or more values of one dtype.
  variadic,
  /// Any number of values, each of its own dtype.
  mixed,
};

/// What an operator needs from an input.
enum class Need : uint8_t {
  data,
  /// `infer` reads its contents, like Reshape's `shape`; so a change in them binds the operator anew.
  data_for_shape,
  /// Only its dtype and shape, like the input of Shape.
  shape_only,
};

/// A named input or output.
struct Port {
  std::string_view name;
  DTypeSet dtypes;
  /// The earlier input whose dtype this port has, or -1.
  int dtype_of_input = -1;
  Arity arity = Arity::required;
  Need need = Need::data;
  size_t min_rank = 0;
  size_t max_rank = firecrest::max_rank;
  /// What a formula gets for an optional input that is left out.
  double value_if_absent = 0;
  /// For an input: whether output 0 may overwrite it, where the two have the same dtype and shape.
  bool is_destroyable = false;

  bool repeats() const { return arity == Arity::variadic || arity == Arity::mixed; }
};

/// How far an input may share storage with the one that a step overwrites. Each includes those before it.
enum class Sharing : uint8_t {
  none,
  /// The same bytes under the same shape.
  same_value,
  /// Any view of the same bytes.
  overlap,
};

struct ToleratedSharing {
  size_t destroyed_port;
  size_t other_port;
  Sharing sharing;
};

/// As a port's dtype: the same as that of the earlier input with this name.
struct Like {
  std::string_view input;
};

struct AttributeDef {
  std::string_view name;
  AttributeKind kind;
  bool required = false;
  /// Filled in where the attribute is not given.
  std::optional<Attribute> fallback;
  /// The allowed values of a text attribute; empty allows any.
  std::vector<std::string_view> choices;
};

/// One execution of an operator on given storage. There is a view for each of the operator's inputs and
/// outputs, padded with absent ones up to the number of its ports. No kernel runs when all outputs are empty.
struct KernelCall {
  const OpDef& def;
  const Attributes& attributes;
  std::span<const TensorView> inputs;
  std::span<const TensorView> outputs;
  StringTable& strings;
  /// Only for an operator that is `random`.
  RandomSource* random = nullptr;
  /// Only for an operator that has `shapes_from_running`. Its kernel always runs, and asks here for its
  /// outputs: those in `outputs` tell only their dtypes.
  LateValues* late = nullptr;
};

/// The variables that take the place of an operator's outputs, in order.
struct Replacement {
  Replacement() = default;
  Replacement(Variable& only) : outputs{&only} {}
  Replacement(std::vector<Variable*> outputs) : outputs(std::move(outputs)) {}

  std::vector<Variable*> outputs;
};
inline const Replacement no_change;

/// Everything about one operator, at its newest opset; older forms are upgraded at import. It is written
/// as one chain of the calls below, where `optional`, `variadic`, `rank` and the like modify the last port.
struct OpDef {
  using Infer = void (*)(Inference&);
  using InferDType = DType (*)(const Operator&, size_t output);
  using Kernel = void (*)(const KernelCall&);
  using Symbolic = std::optional<Dim> (*)(DimSpan operands);
  using Decompose = Replacement (*)(const Operator&, Builder&);

  /// `type` is the operator's name. In `microsoft_domain`, whose names clash with others, it is qualified:
  /// "com.microsoft.Attention".
  OpDef(std::string_view type, std::string_view description);
  OpDef(const OpDef&);
  OpDef(OpDef&&) noexcept;
  ~OpDef();

  OpDef& in_domain(std::string_view value);
  /// The first opset that has this operator.
  OpDef& since(int opset);

  OpDef& input(std::string_view port, DTypeSet dtypes);
  OpDef& input(std::string_view port, Like like);
  /// An output whose set has several members needs `output_dtype`.
  OpDef& output(std::string_view port, DTypeSet dtypes);
  OpDef& output(std::string_view port, Like like);
  OpDef& optional(double value_if_absent = 0);
  /// One or more values of one dtype. Only for the last input or output.
  OpDef& variadic();
  /// Any number of values, each of its own dtype. Only for the last input or output.
  OpDef& mixed();
  OpDef& rank(size_t exactly);
  OpDef& rank(size_t at_least, size_t at_most);
  OpDef& decides_shape();
  OpDef& shape_only();
  /// Output 0 may overwrite this input, unless another input shares its storage.
  OpDef& destroyable();

  OpDef& integer(std::string_view attribute, int64_t fallback);
  OpDef& real(std::string_view attribute, float fallback);
  OpDef& text(std::string_view attribute, std::string_view fallback);
  /// A text attribute with these allowed values, the first being the default.
  OpDef& choice(std::string_view attribute, std::initializer_list<std::string_view> choices);
  OpDef& required_attribute(std::string_view attribute, AttributeKind kind);
  OpDef& optional_attribute(std::string_view attribute, AttributeKind kind);

  OpDef& output_dtype(InferDType function);
  /// Sets the outputs' shapes, and throws on inputs that can never fit. It is called only when every input's
  /// rank is known, on symbolic shapes at load and on integers before a run. Once it has accepted integer
  /// shapes, kernels need to check nothing but data, such as indices.
  OpDef& infer(Infer function);
  /// The plain kernel: the oracle of tests, the constant folder and the fallback.
  OpDef& reference(Kernel function);
  /// The same operator in simpler ones. An operator without a reference kernel always runs in this form.
  OpDef& decompose(Decompose function);
  /// For an elementwise operator: what it computes, in the vocabulary of core/kernels/formula.h.
  OpDef& formula(const ElementLoops& loops);
  /// The formula on symbolic sizes, for an operator that shape arithmetic uses.
  OpDef& symbolic(Symbolic function);
  /// Output 0 is the bytes of input 0 under another shape. It needs no kernel and is no step.
  OpDef& view();
  /// The input `destroyed` may be overwritten even where `other` shares its storage so far.
  OpDef& tolerates(Sharing sharing, std::string_view destroyed, std::string_view other);
  /// Every input is destroyable, whatever it shares with the others.
  OpDef& in_place();
  /// It draws from `KernelCall::random`, so it is never folded or merged with its like.
  OpDef& random();
  /// Only running it tells its outputs' shapes, so it ends a segment of the plan.
  OpDef& shapes_from_running();
  /// Sequences and optionals are taken as well as tensors.
  OpDef& any_container();

  /// The port of an operator's input or output at this position, where a variadic one covers the rest.
  const Port& input_port(size_t index) const { return inputs[std::min(index, inputs.size() - 1)]; }
  const Port& output_port(size_t index) const { return outputs[std::min(index, outputs.size() - 1)]; }
  /// Throws where there is no such input.
  size_t input_index(std::string_view port) const;
  size_t output_index(std::string_view port) const;
  /// For the inputs at these two positions.
  Sharing tolerated_sharing(size_t destroyed, size_t other) const;

  std::string_view domain;
  /// As in a file.
  std::string_view name;
  /// Tells it from every other operator.
  std::string_view type;
  std::string_view description;
  int since_opset = 1;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<AttributeDef> attributes;
  InferDType infer_dtype = nullptr;
  Infer infer_shapes = nullptr;
  Kernel reference_kernel = nullptr;
  Decompose decomposition = nullptr;
  /// For an elementwise operator: its formula as loops, from which every backend makes its kernel.
  const ElementLoops* emit = nullptr;
  Symbolic symbolic_formula = nullptr;
  std::vector<ToleratedSharing> tolerances;
  bool is_view = false;
  bool is_random = false;
  bool has_shapes_from_running = false;
  bool takes_containers = false;

 private:
  Port& last_port() { return outputs.empty() ? inputs.back() : outputs.back(); }
};

}  // namespace firecrest
