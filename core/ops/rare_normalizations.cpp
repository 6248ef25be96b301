#include <algorithm>
#include <cmath>

#include "core/base/convert.h"
#include "core/kernels/reduction.h"
#include "core/ops/builder.h"
#include "core/ops/element_offsets.h"
#include "core/ops/families.h"
#include "core/ops/same_shape.h"

namespace firecrest {
namespace {

using Values = std::vector<double>;

void infer_response_normalization(Inference& in) {
  const int64_t size = in.attributes().integer("size");
  if (size < 1 || size > INT32_MAX) reject({"The size must be from 1 to 2^31 - 1; got ", size, "."});
  infer_same_shape(in);
  in.output().order = in.type(0).order;
}

void response_normalization(const KernelCall& call) {
  const int64_t size = call.attributes.integer("size");
  const double scale = double{call.attributes.real("alpha")} / static_cast<double>(size);
  const double beta = call.attributes.real("beta");
  const double bias = call.attributes.real("bias");
  const AxisGroups pixels(call.inputs[0].shape, 1, 2);
  Values x = read_as<double>(call.inputs[0]);
  for (size_t pixel = 0; pixel < pixels.count(); ++pixel) {
    const Values channels = pixels.gather(x, pixel);
    for (int64_t channel = 0; channel < std::ssize(channels); ++channel) {
      const int64_t last = std::min<int64_t>(channel + size / 2, std::ssize(channels) - 1);
      double squares = 0;
      for (int64_t i = std::max<int64_t>(channel - (size - 1) / 2, 0); i <= last; ++i)
        squares += channels[i] * channels[i];
      x[pixels.offset(pixel, channel)] /= std::pow(bias + scale * squares, beta);
    }
  }
  write_from(x, call.outputs[0]);
}

Replacement standardize(const Operator& op, Builder& b) {
  // The epsilon is too small for float16.
  const DType dtype = op.output().dtype();
  Variable& x = b.cast(op.input(0), dtype == DType::float64 ? dtype : DType::float32);
  Variable& axes = b.ints(op.attributes().has("axes") ? op.attributes().ints("axes") : Ints{0, 2, 3});
  Variable& centered = b.add("Sub", {&x, &b.add("ReduceMean", {&x, &axes})});
  Variable& deviation = b.add("Sqrt", {&b.add("ReduceMean", {&b.add("Mul", {&centered, &centered}), &axes})});
  return b.cast(b.add("Div", {&centered, &b.add("Add", {&deviation, &b.scalar(1e-9, x.dtype())})}), dtype);
}

void hardmax(const KernelCall& call) {
  const size_t axis = resolve_axis(call.attributes.integer("axis"), call.inputs[0].rank());
  const AxisGroups rows(call.inputs[0].shape, axis, axis + 1);
  const Values x = read_as<double>(call.inputs[0]);
  Values y(x.size());
  for (size_t row = 0; row < rows.count(); ++row) {
    size_t best = rows.offset(row, 0);
    for (size_t i = 1; i < rows.group_size(); ++i) {
      if (Extreme().replaces(x[best], x[rows.offset(row, i)])) best = rows.offset(row, i);
    }
    y[best] = 1;
  }
  write_from(y, call.outputs[0]);
}

}  // namespace

void define_rare_normalizations(OpDefs& ops) {
  ops.emplace_back("LRN", "Divides by a power of the mean square of neighbouring channels.")
      .input("X", dtypes::floats)
      .rank(2, max_rank)
      .output("Y", Like{"X"})
      .real("alpha", 1e-4F)
      .real("beta", 0.75F)
      .real("bias", 1)
      .required_attribute("size", AttributeKind::integer)
      .infer(infer_response_normalization)
      .reference(response_normalization);

  ops.emplace_back("MeanVarianceNormalization", "Standardises over `axes`, which are 0, 2 and 3 by default.")
      .input("X", dtypes::floats)
      .output("Y", Like{"X"})
      .optional_attribute("axes", AttributeKind::integers)
      .infer(infer_same_shape)
      .decompose(standardize);

  ops.emplace_back("Hardmax", "1 at the first largest value along an axis, and 0 elsewhere.")
      .input("input", dtypes::floats)
      .output("output", Like{"input"})
      .integer("axis", -1)
      .infer(infer_along_axis)
      .reference(hardmax);
}

}  // namespace firecrest
