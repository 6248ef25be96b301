#pragma once

#include "core/graph/op_def.h"
#include "core/kernels/matrix_product.h"
#include "core/ops/element_offsets.h"

namespace firecrest {

/// The products that one MatMul or Gemm computes, and where the operands of each one start.
struct MatrixBatch {
  MatrixProduct product;
  Offsets a_starts;
  Offsets b_starts;

  size_t size() const { return a_starts.size(); }
};

/// The shape of a MatMul's result. Rejects operands that never fit.
Dims matmul_shape(DimSpan a, DimSpan b);

/// For a call of MatMul or of Gemm.
MatrixBatch matrices_of(const KernelCall& call);

}  // namespace firecrest
