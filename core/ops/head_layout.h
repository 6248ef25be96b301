#pragma once

#include "core/graph/inference.h"
#include "core/kernels/rotary.h"

// What attention and rotary operators share. Their operands are [batch, tokens, heads * size] or
// [batch, heads, tokens, size].

namespace firecrest {

/// These operators compute in float32, on the reference kernels too.
inline constexpr DTypeSet head_dtypes = DType::float32 | DType::float16 | DType::bfloat16;

struct HeadDims {
  Dim batch;
  Dim heads;
  Dim tokens;
  Dim size;

  Dims heads_first() const { return {batch, heads, tokens, size}; }
  Dims tokens_first() const { return {batch, tokens, heads * size}; }
};

/// The value of an attribute that counts heads. Rejects unless it is positive.
int64_t head_count(const Attributes& attributes, std::string_view name);

/// `heads` is read only at rank 3, where it must divide the last size.
HeadDims head_dims(const Inference& in, size_t input, int64_t heads);

/// For a float32 tensor. `size` is read only at rank 3.
HeadRows head_rows(const TensorView& tensor, size_t size);

/// For a float32 tensor of rank 4, in which `order` says where the batch, the heads and the tokens are. An
/// axis of size 1 is broadcast.
HeadRows strided_rows(const TensorView& tensor, IntSpan order = {});

/// Runs a kernel that knows only float32 on copies of the operands that are narrower.
void run_in_float32(const KernelCall& call, OpDef::Kernel kernel);

}  // namespace firecrest
