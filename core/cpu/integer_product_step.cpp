#include "core/cpu/fused_product.h"
#include "core/cpu/steps.h"
#include "core/kernels/dot_filters.h"
#include "core/ops/integer_products.h"
#include "core/ops/matmuls.h"

namespace firecrest {
namespace {

/// MatMulInteger and ConvInteger lack the later inputs altogether.
TensorView operand(const KernelCall& call, quantized::Input input) {
  return input < call.inputs.size() ? call.inputs[input] : TensorView();
}

ZeroPoints zero_points_of(DType dtype, const TensorView& given) {
  if (!given.present()) return {dtype == DType::int8};
  return {dtype == DType::int8, static_cast<const uint8_t*>(given.data), std::max<size_t>(given.count(), 1)};
}

Filters matrix_filters(IntSpan shape) {
  const size_t columns = shape.size() > 1 ? shape.back() : 1;
  const size_t depth = shape[shape.size() > 1 ? shape.size() - 2 : 0];
  return {.count = columns, .channels = depth, .filter_stride = 1, .channel_stride = columns};
}

Filters convolution_filters(IntSpan shape, const Attributes& attributes) {
  const size_t groups = attributes.integer("group");
  const size_t count = shape[0] / groups;
  const size_t channels = shape[1];
  const size_t taps = shape[2] * shape[3];
  if (groups > 1 && count == 1 && channels == 1) return {1, groups, 1, taps, taps, true, taps, taps};
  const bool is_dilated = attributes.has("dilations") && !attributes.ints("dilations").empty() &&
                          attributes.ints("dilations")[1] > 1;
  const size_t taps_per_run = groups == 1 && !is_dilated ? shape[3] : 1;
  return {groups, count, channels, taps, taps_per_run, false, channels * taps, taps};
}

/// The scratch holds the padded input, and then the packed weights unless they are constant.
class IntegerProductStep final : public Step {
 public:
  IntegerProductStep(const Operator& op, const ThreadPool& pool)
      : pool_(pool), is_convolution_(op.is("QuantizedConvNhwc")) {
    if (op.attributes().has("min")) clamp_ = clamp_of(op);
    const Constant* weights = op.input(quantized::w).constant();
    const Variable* zero = op.optional_input(quantized::w_zero);
    // A convolution's attributes have been checked only if its shape is known.
    if (!weights || (zero && !zero->constant()) || (is_convolution_ && !op.output().shape())) return;
    const Ints packed_shape = arrange_filters(weights->shape(), op.attributes());
    const Tensor zero_points = zero ? zero->constant()->load() : Tensor();
    const Tensor loaded = weights->load();
    if (simd::has_byte_dot && packed_shape[0] == 1 && suits_byte_dot(op)) {
      dot_filters_ =
          DotFilters::pack(product_.filters, static_cast<const uint8_t*>(loaded.view().data),
                           zero_points_of(loaded.dtype(), zero_points.view()), simd::probe_byte_dot());
    }
    if (dot_filters_) {
      product_.dot_filters = &*dot_filters_;
      return;
    }
    packed_ = Tensor(DType::int8, packed_shape);
    pack(loaded.view(), zero_points.view(), packed_.elements<int8_t>().data(), 0, panel_count_);
  }

  bool has_absorbed(size_t input) const override {
    return input == quantized::w && (dot_filters_ || packed_.view().present());
  }

  size_t reshape(const KernelCall& call) override {
    const Ints packed_shape = arrange_filters(call.inputs[quantized::w].shape, call.attributes);
    is_convolution_ ? arrange_images(call) : arrange_matrices(call);
    const size_t columns = product_.filters.groups * product_.filters.count + Filters::panel_width;
    offsets_.assign(columns, 0);
    scales_.assign(columns, 0);
    shifts_.assign(columns, 0);
    const auto& [rows, width, channels] = product_.window;
    const Ints centred = {images_, rows.padded_input(), width.padded_input(), static_cast<int64_t>(channels)};
    centred_bytes_ = byte_size(DType::int16, centred) + Buffer::padding;
    const size_t packed_bytes = has_absorbed(quantized::w) ? 0 : byte_size(DType::int8, packed_shape);
    return byte_size(DType::int8, Ints{int64_t{1} * centred_bytes_ + packed_bytes});
  }

  void run(const KernelCall& call, std::byte* scratch) override {
    const TensorView& x = call.inputs[quantized::x];
    const ZeroPoints zero_points = zero_points_of(x.dtype, call.inputs[quantized::x_zero]);
    auto* centred = reinterpret_cast<int16_t*>(scratch);
    const size_t line_size = product_.window.columns.padded_input() * product_.window.channels;
    pool_.parallel_for(images_ * product_.window.rows.padded_input(), line_size / 4,
                       [&](size_t begin, size_t end) {
                         const auto* bytes = static_cast<const uint8_t*>(x.data);
                         if (!has_dot_filters())
                           return centre_rows(product_.window, bytes, zero_points, centred, begin, end);
                         pad_byte_rows(product_.window, bytes, zero_points, dot_filters_->flip(),
                                       reinterpret_cast<uint8_t*>(scratch), begin, end);
                       });

    const size_t panel_bytes = product_.filters.panel_bytes();
    auto* packed = static_cast<int8_t*>(packed_.view().data);
    if (!has_absorbed(quantized::w)) {
      packed = reinterpret_cast<int8_t*>(scratch + centred_bytes_);
      pool_.parallel_for(panel_count_, panel_bytes, [&](size_t begin, size_t end) {
        pack(call.inputs[quantized::w], call.inputs[quantized::w_zero], packed, begin, end);
      });
    }

    prepare_output(call);
    if (has_dot_filters()) dot_filters_->take_off_zero_point(zero_points.at(0), offsets_);
    const TensorView& y = call.outputs[0];
    const size_t matrix_bytes = y.count() / x_starts_.size() * bytes_of(y.dtype);
    const size_t tiles = product_.tiles();
    const size_t cost = std::min(product_.pixels, IntegerProduct::band_pixels) * (panel_bytes / 16 + 8);
    pool_.parallel_for(x_starts_.size() * tiles, cost, [&](size_t begin, size_t end) {
      for (size_t matrix = begin / tiles; matrix * tiles < end; ++matrix) {
        const size_t first = matrix * tiles;
        multiply_tiles(product_, centred + x_starts_[matrix], packed + packed_starts_[matrix],
                       static_cast<std::byte*>(y.data) + matrix * matrix_bytes,
                       std::max(begin, first) - first, std::min(end - first, tiles));
      }
    });
  }

 private:
  bool has_dot_filters() const { return simd::has_byte_dot && dot_filters_; }

  /// The input's zero point is taken off the sums, so there must be just one.
  bool suits_byte_dot(const Operator& op) const {
    const Variable* zero = op.optional_input(quantized::x_zero);
    return simd::probe_byte_dot() != simd::ByteDot::none && !product_.filters.is_depthwise &&
           op.input(quantized::w).constant()->count() > 0 && (!zero || is_single(*zero));
  }

  /// Returns the shape of the packed bytes.
  Ints arrange_filters(IntSpan weights, const Attributes& attributes) {
    const Filters& filters = product_.filters =
        is_convolution_ ? convolution_filters(weights, attributes) : matrix_filters(weights);
    const int64_t matrices =
        is_convolution_ || weights.size() < 2 ? 1 : element_count(weights.first(weights.size() - 2));
    panel_count_ = matrices * filters.panels();
    return {matrices, static_cast<int64_t>(filters.panels()), static_cast<int64_t>(filters.panel_pairs()),
            2 * Filters::panel_width};
  }

  void arrange_images(const KernelCall& call) {
    const IntSpan x = call.inputs[quantized::x].shape;
    const auto& [rows, columns, channels] = product_.window = convolution_window(call);
    product_.pixels = element_count(call.outputs[0].shape.first(3));
    images_ = x[0];
    x_starts_ = packed_starts_ = {0};
    const Filters& filters = product_.filters;
    const size_t step = filters.is_depthwise ? 1 : filters.taps_per_run;
    run_starts_.assign(filters.taps / step + (filters.is_depthwise ? 1 : 0), 0);
    for (size_t tap = 0; tap < filters.taps; tap += step) {
      const int64_t row = tap / columns.kernel * rows.dilation;
      run_starts_[tap / step] =
          (row * columns.padded_input() + tap % columns.kernel * columns.dilation) * channels;
    }
    product_.run_starts = run_starts_;
  }

  void arrange_matrices(const KernelCall& call) {
    const IntSpan x = call.inputs[quantized::x].shape;
    MatrixBatch batch = matrices_of(call);
    const MatrixProduct& matrices = batch.product;
    // Each row is an image of one pixel.
    product_.window = {{}, {}, matrices.depth};
    product_.pixels = matrices.rows;
    images_ = element_count(x.first(x.size() - 1));
    x_starts_ = std::move(batch.a_starts);
    packed_starts_ = std::move(batch.b_starts);
    const size_t matrix_size = std::max<size_t>(matrices.depth * matrices.columns, 1);
    for (size_t& start : packed_starts_)
      start = start / matrix_size * product_.filters.panels() * product_.filters.panel_bytes();
    product_.run_starts = run_starts_ = {0};
  }

  void pack(const TensorView& weights, const TensorView& zero_point, int8_t* packed, size_t begin,
            size_t end) const {
    const Filters& filters = product_.filters;
    const ZeroPoints zero_points = zero_points_of(weights.dtype, zero_point);
    for (size_t panel = begin; panel < end; ++panel) {
      const size_t first_filter = panel / filters.panels() * filters.count;
      pack_panel(filters, static_cast<const uint8_t*>(weights.data) + first_filter * filters.channels,
                 zero_points, first_filter, panel % filters.panels(), packed + panel * filters.panel_bytes());
    }
  }

  /// On every run, since dynamic quantisation gives each one its own scale.
  void prepare_output(const KernelCall& call) {
    SumsOutput& output = product_.output;
    output = {SumsOutput::Kind::sums, offsets_.data(), scales_.data(), shifts_.data(), clamp_};
    std::ranges::fill(offsets_, 0);
    const TensorView w_scale = operand(call, quantized::w_scale);
    if (!w_scale.present()) return;
    const float* y_scale = floats_of(operand(call, quantized::y_scale));
    const float step = y_scale ? *y_scale : 1;
    output.kind = y_scale ? SumsOutput::Kind::bytes : SumsOutput::Kind::floats;
    output.zero_point = zero_points_of(call.outputs[0].dtype, call.inputs[quantized::y_zero]);
    if (!clamp_.is_identity()) output.clamp = {clamp_.low / step, clamp_.high / step};
    const size_t columns = scales_.size() - Filters::panel_width;
    scale_list({scales_.data(), columns}, w_scale.elements<float>(),
               *floats_of(call.inputs[quantized::x_scale]), step);
    const TensorView& bias = call.inputs[quantized::bias];
    if (bias.dtype == DType::int32) std::ranges::copy(bias.elements<int32_t>(), offsets_.begin());
    if (bias.dtype == DType::float32) scale_list({shifts_.data(), columns}, bias.elements<float>(), 1, step);
  }

  const ThreadPool& pool_;
  bool is_convolution_;
  Clamp clamp_;
  /// Both are empty where the weights are packed on each run.
  std::optional<DotFilters> dot_filters_;
  Tensor packed_;
  size_t panel_count_ = 0;

  IntegerProduct product_;
  int64_t images_ = 0;
  size_t centred_bytes_ = 0;
  /// For each matrix of the result.
  Offsets x_starts_;
  Offsets packed_starts_;
  Offsets run_starts_;
  std::vector<int32_t> offsets_;
  std::vector<float> scales_;
  std::vector<float> shifts_;
};

}  // namespace

StepPointer make_integer_product_step(const Operator& op, const ThreadPool& pool) {
  const bool is_ours = op.is("MatMulInteger") || op.is("QuantizedMatMul") || op.is("QuantizedConvNhwc");
  return is_ours ? std::make_unique<IntegerProductStep>(op, pool) : nullptr;
}

}  // namespace firecrest
