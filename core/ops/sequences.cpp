#include <algorithm>

#include "core/base/convert.h"
#include "core/graph/graph.h"
#include "core/kernels/axis_split.h"
#include "core/kernels/copy_bytes.h"
#include "core/ops/containers.h"
#include "core/ops/families.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

using Shape = std::optional<Dims>;

/// The shape of the items of the first input. Any others must be tensors.
Shape item_shape(const Inference& in) {
  const ValueType& type = in.type(0);
  if (!type.is_sequence || type.is_optional || type.has_keys())
    reject({"Its first input is ", type.to_string(), "; expected a sequence of tensors."});
  for (size_t input = 1; input < in.input_count(); ++input) {
    if (in.has(input)) tensor_input(in, input);
  }
  return integer_sizes_of(type.shape);
}

void set_sequence(Inference& in, Shape items) {
  in.output().is_sequence = true;
  in.output().shape = integer_sizes_of(std::move(items));
}

/// Where among `count` items the position points. `reach` is 1 where it may point past the last.
ptrdiff_t resolve_position(int64_t position, size_t count, int64_t reach) {
  const auto length = static_cast<int64_t>(count);
  if (position < -length || position >= length + reach)
    reject({"The position is ", position, ", but the sequence has ", length, " items."});
  return static_cast<ptrdiff_t>(position < 0 ? position + length : position);
}

int64_t position_or(const TensorView& position, int64_t otherwise) {
  return position.present() ? single_value(position, "The position") : otherwise;
}

/// A loop that appends is the only holder of its sequence, so it takes linear time. Tensors are never copied.
SharedContainer changeable_input(const KernelCall& call) {
  SharedContainer sequence = call.late->take_container(0);
  return sequence.use_count() == 1 ? sequence : std::make_shared<Container>(*sequence);
}

void insert(const KernelCall& call) {
  const SharedContainer sequence = changeable_input(call);
  std::vector<Tensor>& items = sequence->items;
  const ptrdiff_t at = resolve_position(position_or(call.inputs[2], std::ssize(items)), items.size(), 1);
  items.push_back(owned_copy(call.inputs[1]));
  for (ptrdiff_t index = std::ssize(items) - 1; index > at; --index)
    std::swap(items[index], items[index - 1]);
  call.late->set_container(0, sequence);
}

void erase(const KernelCall& call) {
  const SharedContainer sequence = changeable_input(call);
  std::vector<Tensor>& items = sequence->items;
  items.erase(items.begin() + resolve_position(position_or(call.inputs[1], -1), items.size(), 0));
  call.late->set_container(0, sequence);
}

void item_at(const KernelCall& call) {
  const SharedContainer sequence = call.late->take_container(0);
  const std::vector<Tensor>& items = sequence->items;
  write_output(call, items[resolve_position(position_or(call.inputs[1], 0), items.size(), 0)].view());
}

void length(const KernelCall& call) {
  call.late->allocate_output(0, {}).elements<int64_t>()[0] = std::ssize(call.late->take_container(0)->items);
}

void infer_construct(Inference& in) {
  Shape items = in.type(0).shape;
  for (size_t input = 0; input < in.input_count(); ++input)
    items = either_shape(items, tensor_input(in, input).shape);
  set_sequence(in, items);
}

void construct(const KernelCall& call) {
  const SharedContainer sequence = std::make_shared<Container>();
  sequence->items.reserve(call.inputs.size());
  for (const TensorView& item : call.inputs) sequence->items.push_back(owned_copy(item));
  call.late->set_container(0, sequence);
}

/// Copies between a tensor and its consecutive pieces along an axis.
void exchange_pieces(const TensorView& whole, size_t axis, std::span<const Tensor> pieces, bool is_joining) {
  if (whole.count() == 0) return;
  const size_t rows = AxisSplit::of(whole.shape, axis, axis + 1).outer;
  const size_t stride = whole.bytes().size() / rows;
  std::byte* first = whole.bytes().data();
  for (const Tensor& piece : pieces) {
    const std::span<std::byte> bytes = piece.view().bytes();
    const size_t width = bytes.size() / rows;
    for (size_t row = 0; row < rows; ++row) {
      std::byte* in_whole = first + row * stride;
      std::byte* in_piece = bytes.data() + row * width;
      copy_bytes(is_joining ? in_piece : in_whole, width, is_joining ? in_whole : in_piece);
    }
    first += width;
  }
}

void infer_split(Inference& in) {
  Shape items = tensor_input(in, 0).shape;
  if (in.has(1)) tensor_input(in, 1);
  if (items) {
    const size_t axis = resolve_axis(in.attributes().integer("axis"), items->size());
    (*items)[axis] = in.has(1) ? Dim::unknown() : 1;
    if (!in.has(1) && !in.attributes().flag("keepdims")) items->erase(items->begin() + axis);
  }
  set_sequence(in, items);
}

Ints piece_sizes(const TensorView& split, int64_t total) {
  if (split.rank() > 1)
    reject({"The split has shape ", to_string(split.shape), "; expected a rank of 0 or 1."});
  if (split.rank() == 1) {
    Ints sizes = read_as<int64_t>(split);
    int64_t left = total;
    for (const int64_t size : sizes) left = size < 0 || size > left ? -1 : left - size;
    if (left != 0) reject({"The sizes ", to_string(sizes), " do not divide an axis of ", total, "."});
    return sizes;
  }
  const int64_t size = split.present() ? single_value(split, "The split") : 1;
  if (size < 1) reject({"The split is ", size, "; expected at least 1."});
  Ints sizes;
  for (int64_t left = total; left > 0; left -= size) sizes.push_back(std::min(left, size));
  return sizes;
}

void split(const KernelCall& call) {
  const TensorView& whole = call.inputs[0];
  const size_t axis = resolve_axis(call.attributes.integer("axis"), whole.rank());
  const bool drops_axis = !call.inputs[1].present() && !call.attributes.flag("keepdims");
  const SharedContainer sequence = std::make_shared<Container>();
  for (const int64_t size : piece_sizes(call.inputs[1], whole.shape[axis])) {
    Ints shape(whole.shape.begin(), whole.shape.end());
    shape[axis] = size;
    if (drops_axis) shape.erase(shape.begin() + axis);
    sequence->items.emplace_back(whole.dtype, std::move(shape));
  }
  exchange_pieces(whole, axis, sequence->items, /*is_joining=*/false);
  call.late->set_container(0, sequence);
}

void infer_concat(Inference& in) {
  Shape& shape = in.output().shape = item_shape(in);
  if (!shape) return;
  const bool stacks = in.attributes().flag("new_axis");
  const size_t axis = resolve_axis(in.attributes().integer("axis"), shape->size() + (stacks ? 1 : 0));
  if (stacks) shape->insert(shape->begin() + axis, 1);
  (*shape)[axis] = Dim::unknown();
}

void concatenate(const KernelCall& call) {
  const SharedContainer sequence = call.late->take_container(0);
  if (sequence->items.empty()) reject({"The sequence is empty, so the result has no shape."});
  const Ints& first = sequence->items[0].shape();
  const bool stacks = call.attributes.flag("new_axis");
  const size_t axis = resolve_axis(call.attributes.integer("axis"), first.size() + (stacks ? 1 : 0));
  Ints shape = first;
  int64_t total = 0;
  for (const Tensor& item : sequence->items) {
    if (!stacks && item.shape().size() == shape.size()) shape[axis] = item.shape()[axis];
    if (item.shape() != shape)
      reject({"Items of shapes ", to_string(first), " and ", to_string(item.shape()), " cannot be joined."});
    total += stacks ? 1 : shape[axis];
  }
  if (stacks) shape.insert(shape.begin() + axis, 1);
  shape[axis] = total;
  exchange_pieces(call.late->allocate_output(0, shape), axis, sequence->items, /*is_joining=*/true);
}

OpDef& define(OpDefs& ops, std::string_view type, std::string_view description) {
  return on_containers(ops.emplace_back(type, description)).since(11);
}

OpDef& on_sequence(OpDefs& ops, std::string_view type, std::string_view description) {
  return define(ops, type, description).input("input_sequence", dtypes::unpacked);
}

}  // namespace

void define_sequences(OpDefs& ops) {
  constexpr Like items{"input_sequence"};

  define(ops, "SequenceEmpty", "A sequence with no items.")
      .output("output", dtypes::unpacked)
      .integer("dtype", static_cast<int64_t>(DType::float32))
      .output_dtype(
          [](const Operator& op, size_t) { return dtype_numbered(op.attributes().integer("dtype")); })
      .infer([](Inference& in) { set_sequence(in, std::nullopt); })
      .reference([](const KernelCall& call) { call.late->set_container(0, std::make_shared<Container>()); });

  define(ops, "SequenceConstruct", "A sequence of its inputs.")
      .input("inputs", dtypes::unpacked)
      .variadic()
      .output("output_sequence", Like{"inputs"})
      .infer(infer_construct)
      .reference(construct);

  on_sequence(ops, "SequenceAt", "The item at a position in a sequence.")
      .input("position", dtypes::indices)
      .output("tensor", items)
      .infer([](Inference& in) { in.output().shape = item_shape(in); })
      .reference(item_at);

  on_sequence(ops, "SequenceInsert", "A sequence with one more item, by default at its end.")
      .input("tensor", items)
      .input("position", dtypes::indices)
      .optional()
      .output("output_sequence", items)
      .infer([](Inference& in) { set_sequence(in, either_shape(item_shape(in), in.type(1).shape)); })
      .reference(insert);

  on_sequence(ops, "SequenceErase", "A sequence without one of its items, by default the last.")
      .input("position", dtypes::indices)
      .optional()
      .output("output_sequence", items)
      .infer([](Inference& in) { set_sequence(in, item_shape(in)); })
      .reference(erase);

  on_sequence(ops, "SequenceLength", "The number of items in a sequence.")
      .output("length", DType::int64)
      .infer([](Inference& in) {
        item_shape(in);
        in.set_shape({});
      })
      .reference(length);

  define(ops, "SplitToSequence", "A sequence of a tensor's pieces along an axis.")
      .input("input", dtypes::unpacked)
      .input("split", dtypes::indices)
      .optional()
      .output("output_sequence", Like{"input"})
      .integer("axis", 0)
      .integer("keepdims", 1)
      .infer(infer_split)
      .reference(split);

  on_sequence(ops, "ConcatFromSequence", "Joins or stacks the items of a sequence.")
      .output("concat_result", items)
      .required_attribute("axis", AttributeKind::integer)
      .integer("new_axis", 0)
      .infer(infer_concat)
      .reference(concatenate);
}

}  // namespace firecrest
