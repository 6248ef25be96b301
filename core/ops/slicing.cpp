#include <algorithm>
#include <numeric>

#include "core/base/convert.h"
#include "core/graph/inference.h"
#include "core/ops/families.h"
#include "core/ops/regions.h"
#include "core/ops/size_lists.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

enum SliceInput : uint8_t { slice_data, slice_starts, slice_ends, slice_axes, slice_steps };

/// The positions that a slice takes along one axis.
struct SliceRange {
  Dim first;
  Dim count;
};

/// A bound as a position from the axis's start, not yet clamped. Nothing where its sign is unknown.
std::optional<Dim> position_of(Dim bound, Dim size) {
  if (bound.is_static()) {
    // Exporters spell "no bound" as an extreme integer of 32 or 64 bits.
    const int64_t reach = size.is_static() ? size.value() + 1 : INT32_MAX;
    if (bound.value() >= reach) return size;
    if (bound.value() <= -reach) return -1;
  }
  if (bound.is_never_negative()) return bound;
  if ((-1 - bound).is_never_negative()) return size + bound;
  return std::nullopt;
}

std::optional<SliceRange> slice_range(Dim size, Dim start, Dim end, int64_t step) {
  if (step == 0) reject({"A step must not be 0."});
  const std::optional<Dim> from = position_of(start, size);
  const std::optional<Dim> to = position_of(end, size);
  if (!from || !to) return std::nullopt;
  // Any step this long takes one element, and a longer one would wrap below.
  constexpr int64_t longest_step = int64_t{1} << 62;
  const int64_t stride = std::abs(std::clamp(step, -longest_step, longest_step));
  Dim first = max(*from, 0);
  if (step < 0) first = (*from - size + 1).is_never_negative() ? size - 1 : min(first, size - 1);
  const Dim distance = step > 0 ? min(*to, size) - first : first - max(*to, -1);
  return SliceRange{first, ceil_div(distance == size ? size : max(distance, 0), stride)};
}

Ints first_axes(size_t count) {
  Ints axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

/// How many axes are sliced, where any of the lists tells.
std::optional<size_t> sliced_axis_count(const Inference& in) {
  std::optional<size_t> count;
  for (size_t input = slice_starts; input <= slice_steps; ++input) {
    const std::optional<size_t> length = in.has(input) ? axis_count(in, input) : std::nullopt;
    if (!length) continue;
    if (count && count != length) {
      reject({"The starts, ends, axes and steps must have one length; got ", *count, " and ", *length, "."});
    }
    count = length;
  }
  return count;
}

void infer_slice(Inference& in) {
  Dims shape = in.shape(slice_data);
  const std::optional<size_t> count = sliced_axis_count(in);
  if (!count) return in.set_shape(unknown_dims(shape.size()));
  const std::optional<Ints> axes = in.has(slice_axes) ? in.ints(slice_axes) : first_axes(*count);
  if (!axes) return in.set_shape(unknown_dims(shape.size()));
  resolve_axes(*axes, shape.size());
  const std::optional<Ints> steps = in.has(slice_steps) ? in.ints(slice_steps) : Ints(*count, 1);
  const Dims* starts = in.elements(slice_starts);
  const Dims* ends = in.elements(slice_ends);
  for (size_t i = 0; i < *count; ++i) {
    Dim& size = shape[resolve_axis((*axes)[i], shape.size())];
    const std::optional<SliceRange> range =
        starts && ends && steps ? slice_range(size, (*starts)[i], (*ends)[i], (*steps)[i]) : std::nullopt;
    size = range ? range->count : Dim::unknown();
    if (!in.elements(slice_data) || !size.is_static() || !range->first.is_static()) continue;
    Dims& elements = in.output().elements.emplace();
    for (int64_t taken = 0; taken < size.value(); ++taken) {
      elements.push_back((*in.elements(slice_data))[range->first.value() + taken * (*steps)[i]]);
    }
  }
  in.set_shape(std::move(shape));
}

void infer_concat(Inference& in) {
  Dims shape = in.shape(0);
  const size_t axis = resolve_axis(in.attributes().integer("axis"), shape.size());
  std::optional<Dims> elements = in.type(0).elements;
  // A long sum of symbols is slow to build, and ends as an unknown all the same.
  const auto add = [is_long = in.input_count() > 256](Dim sum, Dim size) {
    return is_long && !sum.is_bindable() ? Dim::unknown() : sum + size;
  };
  for (size_t input = 1; input < in.input_count(); ++input) {
    const Dims& next = in.shape(input);
    bool fits = next.size() == shape.size();
    for (size_t i = 0; fits && i < shape.size(); ++i) fits = i == axis || !never_equal(shape[i], next[i]);
    if (!fits) {
      reject({"The inputs may differ only on axis ", axis, "; got shapes ", to_string(in.shape(0)), " and ",
              to_string(next), "."});
    }
    for (size_t i = 0; i < shape.size(); ++i) {
      shape[i] = i == axis ? add(shape[i], next[i]) : unify(shape[i], next[i], "The sizes of the other axes");
    }
    if (const Dims* more = in.elements(input); more && elements) {
      elements->insert(elements->end(), more->begin(), more->end());
    } else {
      elements.reset();
    }
  }
  in.set_shape(std::move(shape));
  in.output().elements = std::move(elements);
}

/// Equal parts, but for a last one that may be smaller.
Dims even_parts(Dim size, size_t count) {
  const auto parts = static_cast<int64_t>(count);
  Dims sizes(count, ceil_div(size, parts));
  sizes.back() = size - sizes.front() * (parts - 1);
  if (sizes.back().is_static() && sizes.back().value() < 0) {
    reject({"A size of ", size.value(), " cannot be split into ", count,
            " parts of which only the last is smaller."});
  }
  return sizes;
}

Dims split_sizes(const Inference& in, Dim size) {
  const size_t count = in.output_count();
  if (in.attributes().has("num_outputs")) {
    const int64_t stated = in.attributes().integer("num_outputs");
    if (in.has(1)) reject({"Either split or num_outputs may be given; got both."});
    if (stated != static_cast<int64_t>(count))
      reject({"There are ", count, " outputs, but num_outputs is ", stated, "."});
  }
  if (!in.has(1)) return even_parts(size, count);
  if (never_equal(in.shape(1)[0], static_cast<int64_t>(count))) {
    reject({"The split must list a size for each of ", count, " outputs; got ", in.shape(1)[0].to_string(),
            "."});
  }
  const Dims* sizes = in.elements(1);
  if (!sizes) return unknown_dims(count);
  check_sizes(*sizes, "The split");
  if (never_equal(std::accumulate(sizes->begin(), sizes->end(), Dim(0)), size)) {
    reject({"The split must add up to ", size.to_string(), "; got ", to_string(*sizes), "."});
  }
  return *sizes;
}

void infer_split(Inference& in) {
  Dims shape = in.shape(0);
  const size_t axis = resolve_axis(in.attributes().integer("axis"), shape.size());
  const Dims sizes = split_sizes(in, shape[axis]);
  const Dims* elements = static_sizes(sizes) ? in.elements(0) : nullptr;
  ptrdiff_t start = 0;
  for (size_t output = 0; output < sizes.size(); ++output) {
    shape[axis] = sizes[output];
    in.set_shape(shape, output);
    if (!elements) continue;
    const auto end = static_cast<ptrdiff_t>(start + sizes[output].value());
    in.output(output).elements = Dims(elements->begin() + start, elements->begin() + end);
    start = end;
  }
}

}  // namespace

Regions slice_regions(const KernelCall& call) {
  const IntSpan from = call.inputs[slice_data].shape;
  const IntSpan to = call.outputs[0].shape;
  const Ints starts = read_as<int64_t>(call.inputs[slice_starts]);
  const Ints ends = read_as<int64_t>(call.inputs[slice_ends]);
  const auto read_or = [&](SliceInput input, const Ints& fallback) {
    return call.inputs[input].present() ? read_as<int64_t>(call.inputs[input]) : fallback;
  };
  const Ints axes = read_or(slice_axes, first_axes(starts.size()));
  const Ints steps = read_or(slice_steps, Ints(starts.size(), 1));
  Region region = box(to, from, to);
  for (size_t i = 0; i < axes.size(); ++i) {
    const size_t axis = resolve_axis(axes[i], from.size());
    int64_t& stride = region.axes[axis].from_stride;
    region.from_offset += slice_range(from[axis], starts[i], ends[i], steps[i])->first.value() * stride;
    if (to[axis] > 1) stride *= steps[i];
  }
  return {region};
}

Regions concat_regions(const KernelCall& call) {
  const IntSpan to = call.outputs[0].shape;
  const size_t axis = resolve_axis(call.attributes.integer("axis"), to.size());
  Regions regions;
  int64_t start = 0;
  for (size_t input = 0; input < call.inputs.size(); ++input) {
    const IntSpan from = call.inputs[input].shape;
    Region& region = regions.emplace_back(box(from, from, to));
    region.input = input;
    region.to_offset = start * region.axes[axis].to_stride;
    start += from[axis];
  }
  return regions;
}

Regions split_regions(const KernelCall& call) {
  const IntSpan from = call.inputs[0].shape;
  const size_t axis = resolve_axis(call.attributes.integer("axis"), from.size());
  Regions regions;
  int64_t start = 0;
  for (size_t output = 0; output < call.outputs.size(); ++output) {
    const IntSpan to = call.outputs[output].shape;
    Region& region = regions.emplace_back(box(to, from, to));
    region.output = output;
    region.from_offset = start * region.axes[axis].from_stride;
    start += to[axis];
  }
  return regions;
}

void define_slicing(OpDefs& ops) {
  ops.emplace_back("Slice",
                   "Takes every `steps`-th element from `starts` up to `ends` along the listed axes.")
      .input("data", dtypes::unpacked)
      .input("starts", dtypes::indices)
      .rank(1)
      .decides_shape()
      .input("ends", dtypes::indices)
      .rank(1)
      .decides_shape()
      .input("axes", dtypes::indices)
      .optional()
      .rank(1)
      .decides_shape()
      .input("steps", dtypes::indices)
      .optional()
      .rank(1)
      .decides_shape()
      .output("output", Like{"data"})
      .infer(infer_slice)
      .reference([](const KernelCall& call) { copy_regions(slice_regions(call), call); });

  ops.emplace_back("Concat", "Joins its inputs along one axis.")
      .input("inputs", dtypes::unpacked)
      .variadic()
      .output("concat_result", Like{"inputs"})
      .required_attribute("axis", AttributeKind::integer)
      .infer(infer_concat)
      .reference([](const KernelCall& call) { copy_regions(concat_regions(call), call); });

  ops.emplace_back("Split", "Cuts its input along one axis, into parts of the listed sizes or of equal size.")
      .input("input", dtypes::unpacked)
      .input("split", DType::int64)
      .optional()
      .rank(1)
      .decides_shape()
      .output("outputs", Like{"input"})
      .variadic()
      .integer("axis", 0)
      .optional_attribute("num_outputs", AttributeKind::integer)
      .infer(infer_split)
      .reference([](const KernelCall& call) { copy_regions(split_regions(call), call); });
}

}  // namespace firecrest
