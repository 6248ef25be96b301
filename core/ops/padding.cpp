#include "core/ops/padding.h"

#include <algorithm>
#include <numeric>

#include "core/base/convert.h"
#include "core/graph/inference.h"
#include "core/kernels/element_bits.h"
#include "core/ops/families.h"
#include "core/ops/regions.h"
#include "core/ops/size_lists.h"
#include "core/shape/shape.h"

namespace firecrest {
namespace {

enum PadInput : uint8_t { pad_data, pad_pads, pad_value, pad_axes };

Ints every_axis(size_t rank) {
  Ints axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Dim padded_size(Dim size, Dim before, Dim after, std::string_view mode) {
  for (const Dim pad : {before, after}) {
    if (pad.is_static() && (pad.value() > INT32_MAX || pad.value() < -INT32_MAX)) {
      reject({"A pad must lie between -2^31 and 2^31; got ", pad.value(), "."});
    }
  }
  const Dim total = size + before + after;
  if (!size.is_static() || !before.is_static() || !after.is_static()) return total;
  if (total.value() < 0) {
    reject({"Pads of ", before.value(), " and ", after.value(), " remove more than a size of ", size.value(),
            "."});
  }
  if (mode != "constant" && total != 0 && PaddedAxis(size.value(), before.value(), after.value()).kept == 0) {
    reject({"Mode ", mode, " needs an element to repeat; pads of ", before.value(), " and ", after.value(),
            " leave none of a size of ", size.value(), "."});
  }
  return total;
}

void infer_pad(Inference& in) {
  Dims shape = in.shape(pad_data);
  if (in.has(pad_value)) check_single_element(in, pad_value, "The constant_value");
  const std::optional<Ints> axes = in.has(pad_axes) ? in.ints(pad_axes) : every_axis(shape.size());
  if (!axes) return in.set_shape(unknown_dims(shape.size()));
  resolve_axes(*axes, shape.size());
  const Dim length = in.shape(pad_pads)[0];
  if (never_equal(length, 2 * std::ssize(*axes))) {
    reject({"The pads must have two entries for each of ", axes->size(), " axes; got ", length.to_string(),
            "."});
  }
  const Dims* pads = in.elements(pad_pads);
  for (size_t i = 0; i < axes->size(); ++i) {
    Dim& size = shape[resolve_axis((*axes)[i], shape.size())];
    size = pads ? padded_size(size, (*pads)[i], (*pads)[axes->size() + i], in.attributes().text("mode"))
                : Dim::unknown();
  }
  in.set_shape(std::move(shape));
}

/// Which of `kept` elements stands at a position outside them, in a mode other than constant.
int64_t repeated_position(int64_t position, int64_t kept, std::string_view mode) {
  if (mode == "edge" || kept == 1) return std::clamp<int64_t>(position, 0, kept - 1);
  const int64_t period = mode == "wrap" ? kept : 2 * (kept - 1);
  const int64_t phase = (position % period + period) % period;
  return phase < kept ? phase : period - phase;
}

void pad(const KernelCall& call) {
  const TensorView& data = call.inputs[pad_data];
  const TensorView& output = call.outputs[0];
  const std::vector<PaddedAxis> axes = padded_axes(call);
  const std::string& mode = call.attributes.text("mode");
  const bool fills = mode == "constant";
  const uint64_t filling = call.inputs[pad_value].present() ? load_bits(call.inputs[pad_value], 0) : 0;
  const size_t count = output.count();
  for (size_t element = 0; element < count; ++element) {
    auto rest = static_cast<int64_t>(element);
    int64_t source = 0;
    int64_t stride = 1;
    bool is_border = false;
    for (size_t axis = axes.size(); axis-- > 0;) {
      int64_t position = rest % output.shape[axis] - axes[axis].before;
      if (position < 0 || position >= axes[axis].kept) {
        is_border = true;
        if (!fills) position = repeated_position(position, axes[axis].kept, mode);
      }
      source += (axes[axis].first + position) * stride;
      stride *= data.shape[axis];
      rest /= output.shape[axis];
    }
    store_bits(output, element, is_border && fills ? filling : load_bits(data, source));
  }
}

/// Grows the written box of the output along one axis after another, a slab at a time.
class BorderPlanner {
 public:
  /// `interior` is the region that writes the kept elements.
  BorderPlanner(const Region& interior, size_t filling)
      : regions_{interior}, written_(interior), filling_(filling) {
    for (CopyAxis& axis : written_.axes) axis.from_stride = axis.to_stride;
  }

  /// `side` is -1 for the border before the kept elements and 1 for the one after them.
  void add_border(size_t axis, int64_t side, int64_t width, int64_t kept, std::string_view mode) {
    if (mode == "constant") return fill(axis, side, width);
    if (mode == "edge" || kept == 1) return repeat(axis, side, width, 1, 0);
    int64_t period = kept;
    if (mode == "reflect") {
      const int64_t mirrored = std::min(width, kept - 1);
      repeat(axis, side, mirrored, 2, -1);
      width -= mirrored;
      period = 2 * (kept - 1);
    }
    // Copying every whole period written so far keeps the number of slabs logarithmic in the width.
    while (width > 0) {
      const int64_t periods = written_.axes[axis].size / period * period;
      repeat(axis, side, std::min(width, periods), periods, 1);
      width -= std::min(width, periods);
    }
  }

  Regions take_regions() { return std::move(regions_); }

 private:
  Region& add_slab(size_t axis, int64_t side, int64_t width) {
    Region& slab = regions_.emplace_back(written_);
    CopyAxis& along = written_.axes[axis];
    slab.axes[axis].size = width;
    slab.to_offset += (side < 0 ? -width : along.size) * along.to_stride;
    written_.to_offset = std::min(written_.to_offset, slab.to_offset);
    along.size += width;
    return slab;
  }

  void fill(size_t axis, int64_t side, int64_t width) {
    Region& slab = add_slab(axis, side, width);
    slab.input = filling_;
    slab.from_offset = 0;
    for (CopyAxis& each : slab.axes) each.from_stride = 0;
  }

  /// The slab's innermost layer copies the one `distance` further in, and each next layer's source moves
  /// outward by `step`.
  void repeat(size_t axis, int64_t side, int64_t width, int64_t distance, int64_t step) {
    Region& slab = add_slab(axis, side, width);
    const int64_t stride = slab.axes[axis].to_stride;
    const int64_t first_source = side > 0 ? -distance : distance + (width - 1) * (1 - step);
    slab.input = Region::own_output;
    slab.from_offset = slab.to_offset + first_source * stride;
    slab.axes[axis].from_stride = step * stride;
  }

  Regions regions_;
  Region written_;
  size_t filling_;
};

}  // namespace

std::vector<PaddedAxis> padded_axes(const KernelCall& call) {
  const IntSpan shape = call.inputs[pad_data].shape;
  const Ints pads = read_as<int64_t>(call.inputs[pad_pads]);
  const Ints axes =
      call.inputs[pad_axes].present() ? read_as<int64_t>(call.inputs[pad_axes]) : every_axis(shape.size());
  std::vector<PaddedAxis> padded;
  for (const int64_t size : shape) padded.emplace_back(size, 0, 0);
  for (size_t i = 0; i < axes.size(); ++i) {
    const size_t axis = resolve_axis(axes[i], shape.size());
    padded[axis] = PaddedAxis(shape[axis], pads[i], pads[axes.size() + i]);
  }
  return padded;
}

Regions pad_regions(const KernelCall& call) {
  const std::vector<PaddedAxis> axes = padded_axes(call);
  Ints kept;
  for (const PaddedAxis& axis : axes) kept.push_back(axis.kept);
  Region interior = box(kept, call.inputs[pad_data].shape, call.outputs[0].shape);
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    interior.from_offset += axes[axis].first * interior.axes[axis].from_stride;
    interior.to_offset += axes[axis].before * interior.axes[axis].to_stride;
  }
  BorderPlanner planner(interior, call.inputs[pad_value].present() ? size_t{pad_value} : Region::zero);
  const std::string& mode = call.attributes.text("mode");
  // Inner axes first, so that the outer borders are whole contiguous rows.
  for (size_t axis = axes.size(); axis-- > 0;) {
    planner.add_border(axis, -1, axes[axis].before, kept[axis], mode);
    planner.add_border(axis, 1, axes[axis].after, kept[axis], mode);
  }
  return planner.take_regions();
}

void define_padding(OpDefs& ops) {
  ops.emplace_back("Pad", "Adds borders of a constant or of repeated elements; a negative pad crops first.")
      .input("data", dtypes::all)
      .input("pads", DType::int64)
      .rank(1)
      .decides_shape()
      .input("constant_value", Like{"data"})
      .optional()
      .input("axes", dtypes::indices)
      .optional()
      .rank(1)
      .decides_shape()
      .output("output", Like{"data"})
      .choice("mode", {"constant", "reflect", "edge", "wrap"})
      .infer(infer_pad)
      .reference(pad);
}

}  // namespace firecrest
