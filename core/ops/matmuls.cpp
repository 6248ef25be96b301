#include "core/ops/matmuls.h"

#include <utility>

#include "core/base/convert.h"
#include "core/ops/families.h"
#include "core/ops/fused_clamp.h"
#include "core/ops/operand_checks.h"

namespace firecrest {
namespace {

constexpr DTypeSet matrix_dtypes = dtypes::floats | dtypes::indices | DType::uint32 | DType::uint64;

template <typename Size>
std::span<const Size> batch_axes(std::span<const Size> shape) {
  return shape.first(shape.size() < 2 ? 0 : shape.size() - 2);
}

void require_same_depth(Dim a_depth, Dim b_depth, DimSpan a, DimSpan b) {
  if (!never_equal(a_depth, b_depth)) return;
  reject({"The inner dimensions must be equal, but shapes ", to_string(a), " and ", to_string(b), " give ",
          a_depth.to_string(), " and ", b_depth.to_string(), "."});
}

void infer_matmul(Inference& in) { in.set_shape(matmul_shape(in.shape(0), in.shape(1))); }

void infer_gemm(Inference& in) {
  const bool a_transposed = in.attributes().flag("transA");
  const bool b_transposed = in.attributes().flag("transB");
  require_same_depth(in.shape(0)[a_transposed ? 0 : 1], in.shape(1)[b_transposed ? 1 : 0], in.shape(0),
                     in.shape(1));
  const Dims shape = {in.shape(0)[a_transposed ? 1 : 0], in.shape(1)[b_transposed ? 0 : 1]};
  if (in.has(2)) require_broadcast_to("C", in.shape(2), shape);
  in.set_shape(shape);
}

void infer_linear(Inference& in) {
  const bool transposed = in.attributes().flag("transposed");
  Dims shape = in.shape(0);
  require_same_depth(shape.back(), in.shape(1)[transposed ? 1 : 0], in.shape(0), in.shape(1));
  shape.back() = in.shape(1)[transposed ? 0 : 1];
  if (in.has(2)) require_shape("B", in.shape(2), {shape.back()});
  if (in.has(3)) require_shape("Z", in.shape(3), shape);
  in.set_shape(std::move(shape));
}

template <typename Wide>
std::vector<Wide> multiply(const KernelCall& call) {
  const MatrixBatch batch = matrices_of(call);
  const MatrixProduct& product = batch.product;
  const auto a = read_as<Wide>(call.inputs[0]);
  const auto b = read_as<Wide>(call.inputs[1]);
  std::vector<Wide> y(call.outputs[0].count());
  Wide* sums = y.data();
  for (size_t matrix = 0; matrix < batch.size(); ++matrix) {
    for (size_t row = 0; row < product.rows; ++row, sums += product.columns) {
      for (size_t k = 0; k < product.depth; ++k) {
        const Wide factor = a[batch.a_starts[matrix] + product.a.offset(row, k)];
        const Wide* b_row = &b[batch.b_starts[matrix] + product.b.offset(k, 0)];
        for (size_t column = 0; column < product.columns; ++column) {
          sums[column] += factor * b_row[column * product.b.column_stride];
        }
      }
    }
  }
  return y;
}

// Signed integers go through uint64_t too, since wrapping sums and products have the same bits either way.
void matmul(const KernelCall& call) {
  if (dtypes::floats.contains(call.outputs[0].dtype))
    return write_from(multiply<double>(call), call.outputs[0]);
  write_from(multiply<uint64_t>(call), call.outputs[0]);
}

template <typename Wide>
void scaled_product_plus_c(const KernelCall& call, Wide alpha, Wide beta) {
  std::vector<Wide> y = multiply<Wide>(call);
  for (Wide& value : y) value *= alpha;
  // As in BLAS, a beta of 0 hides even a NaN in C.
  if (call.inputs[2].present() && beta != 0) {
    const auto c = read_as<Wide>(call.inputs[2]);
    const Offsets offsets = broadcast_offsets(call.inputs[2].shape, call.outputs[0].shape);
    for (size_t i = 0; i < y.size(); ++i) y[i] += beta * c[offsets[i]];
  }
  write_from(y, call.outputs[0]);
}

bool is_whole(float factor) { return std::abs(factor) < 0x1p63F && factor == std::trunc(factor); }

void gemm(const KernelCall& call) {
  const float alpha = call.attributes.real("alpha");
  const float beta = call.attributes.real("beta");
  if (dtypes::integers.contains(call.outputs[0].dtype) && is_whole(alpha) && is_whole(beta)) {
    return scaled_product_plus_c<uint64_t>(call, static_cast<int64_t>(alpha), static_cast<int64_t>(beta));
  }
  scaled_product_plus_c<double>(call, alpha, beta);
}

Replacement decompose_linear(const Operator& op, Builder& b) {
  Variable& weights = op.attributes().flag("transposed") ? b.transpose(op.input("W"), {1, 0}) : op.input("W");
  Variable* sum = &b.add("MatMul", {&op.input("X"), &weights});
  for (Variable* addend : {op.optional_input("B"), op.optional_input("Z")}) {
    if (addend) sum = &b.add("Add", {sum, addend});
  }
  return clamp_as(op, *sum, b);
}

Offsets starts_of(IntSpan operand, IntSpan batch, size_t matrix_size) {
  Offsets starts = broadcast_offsets(batch_axes(operand), batch);
  for (size_t& start : starts) start *= matrix_size;
  return starts;
}

}  // namespace

Dims matmul_shape(DimSpan a, DimSpan b) {
  require_same_depth(a.back(), b[batch_axes(b).size()], a, b);
  Dims shape = broadcast_shapes(batch_axes(a), batch_axes(b));
  if (a.size() > 1) shape.push_back(a[a.size() - 2]);
  if (b.size() > 1) shape.push_back(b.back());
  return shape;
}

MatrixBatch matrices_of(const KernelCall& call) {
  const auto is_set = [&](std::string_view flag) {
    return call.attributes.has(flag) && call.attributes.flag(flag);
  };
  const IntSpan a = call.inputs[0].shape;
  const IntSpan b = call.inputs[1].shape;
  IntSpan batch = call.outputs[0].shape;
  const auto take_last_axis = [&] { return std::exchange(batch, batch.first(batch.size() - 1)).back(); };

  MatrixProduct product;
  product.columns = b.size() > 1 ? take_last_axis() : 1;
  product.rows = a.size() > 1 ? take_last_axis() : 1;
  product.depth = is_set("transA") ? a.front() : a.back();
  product.a = is_set("transA") ? MatrixLayout{1, product.rows} : MatrixLayout{product.depth, 1};
  product.b = is_set("transB") ? MatrixLayout{1, product.depth} : MatrixLayout{product.columns, 1};
  if (element_count(batch_axes(b)) == 1) {
    // Matrices that share their right-hand side are the rows of one taller matrix.
    product.rows *= element_count(batch);
    return {product, {0}, {0}};
  }
  return {product, starts_of(a, batch, product.rows * product.depth),
          starts_of(b, batch, product.depth * product.columns)};
}

void define_matmuls(OpDefs& ops) {
  ops.emplace_back("MatMul", "The matrix product, broadcast over leading axes.")
      .input("A", matrix_dtypes)
      .rank(1, max_rank)
      .input("B", Like{"A"})
      .rank(1, max_rank)
      .output("Y", Like{"A"})
      .infer(infer_matmul)
      .reference(matmul);

  ops.emplace_back("Gemm", "alpha * A * B + beta * C, where A and B may be transposed.")
      .input("A", matrix_dtypes)
      .rank(2)
      .input("B", Like{"A"})
      .rank(2)
      .input("C", Like{"A"})
      .optional()
      .rank(0, 2)
      .output("Y", Like{"A"})
      .real("alpha", 1)
      .real("beta", 1)
      .integer("transA", 0)
      .integer("transB", 0)
      .infer(infer_gemm)
      .reference(gemm);

  with_clamp_attributes(
      ops.emplace_back("Linear", "Clip(X * W + B + Z, min, max), where W may be transposed."))
      .in_domain(firecrest_domain)
      .input("X", DType::float32)
      .rank(1, max_rank)
      .input("W", Like{"X"})
      .rank(2)
      .input("B", Like{"X"})
      .optional()
      .rank(1)
      .input("Z", Like{"X"})
      .optional()
      .output("Y", Like{"X"})
      .integer("transposed", 0)
      .infer(infer_linear)
      .decompose(decompose_linear);
}

}  // namespace firecrest
