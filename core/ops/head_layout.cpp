#include "core/ops/head_layout.h"

#include "core/ops/casts.h"

namespace firecrest {

int64_t head_count(const Attributes& attributes, std::string_view name) {
  const int64_t heads = attributes.integer(name);
  if (heads <= 0 || heads > INT32_MAX)
    reject({name, " must be a positive number of heads, not ", heads, "."});
  return heads;
}

HeadDims head_dims(const Inference& in, size_t input, int64_t heads) {
  const Dims& shape = in.shape(input);
  if (shape.size() == 4) return {shape[0], shape[1], shape[2], shape[3]};
  const Dim size = floor_div(shape[2], heads);
  if (never_equal(size * heads, shape[2])) {
    reject({"The last size of ", in.def().inputs[input].name, " is ", shape[2].to_string(),
            ", which cannot be shared by ", heads, " heads."});
  }
  return {shape[0], heads, shape[1], size};
}

HeadRows head_rows(const TensorView& tensor, size_t size) {
  if (!tensor.present()) return {};
  auto* data = static_cast<float*>(tensor.data);
  const size_t width = tensor.shape.back();
  const size_t plane = tensor.shape[tensor.rank() - 2] * width;
  if (tensor.rank() == 3) return {data, plane, size, width};
  return {data, static_cast<size_t>(tensor.shape[1]) * plane, plane, width};
}

HeadRows strided_rows(const TensorView& tensor, IntSpan order) {
  const auto stride = [&](size_t role) -> size_t {
    const size_t axis = order.empty() ? role : order[role];
    return tensor.shape[axis] == 1 ? 0 : element_count(tensor.shape.subspan(axis + 1));
  };
  return {static_cast<float*>(tensor.data), stride(0), stride(1), stride(2)};
}

void run_in_float32(const KernelCall& call, OpDef::Kernel kernel) {
  const size_t inputs = call.inputs.size();
  std::vector<TensorView> views(call.inputs.begin(), call.inputs.end());
  views.insert(views.end(), call.outputs.begin(), call.outputs.end());
  std::vector<Tensor> copies(views.size());
  for (size_t index = 0; index < views.size(); ++index) {
    const TensorView narrow = views[index];
    if (narrow.dtype == DType::float32 || !dtypes::floats.contains(narrow.dtype)) continue;
    copies[index] = Tensor(DType::float32, {narrow.shape.begin(), narrow.shape.end()});
    views[index] = copies[index].view();
    if (index < inputs) cast_tensor(narrow, views[index]);
  }
  kernel({call.def, call.attributes, std::span(views).first(inputs), std::span(views).subspan(inputs),
          call.strings});
  for (size_t index = inputs; index < views.size(); ++index) {
    if (copies[index].view().present()) cast_tensor(views[index], call.outputs[index - inputs]);
  }
}

}  // namespace firecrest
