#include <cmath>

#include "core/onnx/old_forms.h"

namespace firecrest::onnx {

// Asking for statistics was what chose training mode. The last two were those of the batch alone.
void choose_training_mode(Draft& draft) {
  const bool wants_statistics = draft.wants(1) || draft.wants(2) || draft.wants(3) || draft.wants(4);
  const bool denies_testing = draft.opset < 7 && draft.take_integer("is_test") == 0;
  if (!wants_statistics && !denies_testing) {
    draft.attributes.erase("momentum");
    return;
  }
  if (draft.take_integer("spatial") == 0) draft.refuse("training mode with spatial = 0");
  Builder b = draft.builder();
  const auto train = [&] {
    return b.add_with_outputs("BatchNormalization", draft.inputs, draft.attributes, {true, true, true});
  };
  draft.attributes.set("training_mode", int64_t{1});
  std::vector<Variable*> results = train();
  draft.attributes.set("momentum", 0.0F);
  const std::vector<Variable*> of_batch = train();
  results.insert(results.end(), of_batch.begin() + 1, of_batch.end());
  draft.results = std::move(results);
}

// With spatial = 0, each element of a sample has statistics of its own.
void normalize_per_activation(Draft& draft) {
  if (draft.take_integer("spatial").value_or(1) != 0) return;
  // MXNet writes spatial = 0 beside ordinary statistics for each channel.
  if (draft.input_shape(1).size() == 1) return;
  Builder b = draft.builder();
  Variable& epsilon = scalar_like_data(draft, draft.take_real("epsilon").value_or(1e-5F));
  Variable& deviation = b.add("Sqrt", {&b.add("Add", {&draft.input(4), &epsilon})});
  Variable& factor = b.add("Div", {&draft.input(1), &deviation});
  Variable& centered = b.add("Sub", {&draft.input(0), &draft.input(3)});
  draft.results = {{&b.add("Add", {&b.add("Mul", {&centered, &factor}), &draft.input(2)})}};
}

// It normalised over all axes from `axis` on, as one.
void softmax_over_trailing_axes(Draft& draft) {
  const int64_t axis = draft.take_integer("axis").value_or(1);
  Variable& data = draft.input(0);
  draft.attributes.set("axis", int64_t{-1});
  if (axis == -1 || (data.shape() && axis == std::ssize(*data.shape()) - 1)) return;
  // Flatten takes an axis past the last, and would leave each element in a row of its own.
  if (data.shape() && axis == std::ssize(*data.shape()))
    draft.reject({"An input of rank ", axis, " has no axis ", axis, "."});
  Builder b = draft.builder();
  draft.inputs[0] = &b.add("Flatten", {&data}, {{"axis", axis}});
  draft.add_to_graph();
  Variable*& result = (*draft.results)[0];
  result = &b.add("Reshape", {result, &b.add("Shape", {&data})}, {{"allowzero", int64_t{1}}});
}

// There was one scale and one bias for each group, where there is now one for each channel.
void repeat_group_parameters(Draft& draft) {
  Builder b = draft.builder();
  for (const size_t input : {1, 2}) {
    Variable& values = draft.input(input);
    Variable& repeats = b.add("Div", {&b.size_of(draft.input(0), 1), &b.size_of(values, 0)});
    draft.inputs[input] = &b.reshape(b.add("Expand", {&b.unsqueeze(values, {1}), &repeats}), {-1});
  }
}

// The experimental form, as ONNX Runtime still runs it.
void standardize_by_flags(Draft& draft) {
  if (draft.attributes.has("axes")) return;
  const bool joins_channels = draft.take_integer("across_channels").value_or(0) != 0;
  const Ints axes = joins_channels ? Ints{0, 1, 2, 3} : Ints{0, 2, 3};
  draft.attributes.set("axes", axes);
  if (draft.take_integer("normalize_variance").value_or(1) != 0) return;
  Builder b = draft.builder();
  draft.results = {
      {&b.add("Sub", {&draft.input(0), &b.add("ReduceMean", {&draft.input(0), &b.ints(axes)})})}};
}

// It was a float.
void whole_norm_order(Draft& draft) {
  const float p = draft.take_real("p").value_or(2);
  if (p != std::floor(p) || std::abs(p) > 0x1p24F) draft.refuse("a p that is no whole number");
  draft.attributes.set("p", static_cast<int64_t>(p));
}

}  // namespace firecrest::onnx
