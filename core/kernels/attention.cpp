#include "core/kernels/attention.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/base/tensor.h"
#include "core/kernels/copy_floats.h"
#include "core/kernels/simd_bytes.h"
#include "core/kernels/simd_math.h"

namespace firecrest {
namespace {

using simd::F32x4;
using simd::I32x4;
using simd::lanes;

/// Calls `masked(scores, elements, key)` on four keys at a time. `step` is 1, or 0 to repeat an element.
template <typename Element, typename Masked>
void mask_each(const Element* mask, size_t step, size_t count, float* scores, Masked masked) {
  using Elements [[gnu::vector_size(lanes * sizeof(Element))]] = Element;
  const size_t whole = step == 1 ? count / lanes * lanes : 0;
  size_t key = 0;
#pragma GCC unroll 1
  for (; key < whole; key += lanes)
    simd::store(scores + key, masked(simd::load(scores + key), simd::load_as<Elements>(mask + key), key));
#pragma GCC unroll 1
  for (; key < count; ++key)
    scores[key] = masked(simd::splat(scores[key]), Elements{} + mask[key * step], key)[0];
}

}  // namespace

int64_t Attention::past_of(size_t sequence) const {
  if (!last_keys) return past_rows;
  return is_prompt ? 0 : int64_t{last_keys[sequence]} + 1 - static_cast<int64_t>(keys.rows);
}

Attention::KeyRange Attention::visible_keys(size_t sequence, size_t query) const {
  int64_t end = std::min(keys.capacity, key_limit);
  int64_t own_end = past_of(sequence) + static_cast<int64_t>(query) + 1;
  if (last_keys) end = std::min<int64_t>(end, last_keys[sequence] + 1);
  if (key_counts) {
    end = std::min(end, key_counts[sequence]);
    own_end = key_counts[sequence] - static_cast<int64_t>(queries.rows - 1 - query);
  }
  if (keys_ahead() >= 0) end = std::clamp<int64_t>(own_end + keys_ahead(), 0, end);
  const int64_t begin = window < 0 ? 0 : std::clamp<int64_t>(own_end - window, 0, end);
  return {static_cast<int32_t>(begin), static_cast<int32_t>(end)};
}

void Attention::apply_masks(size_t sequence, size_t head, size_t query, size_t first_key, size_t count,
                            float* scores) const {
  using Kind = ScoreMask::Kind;
  for (const ScoreMask& mask : masks) {
    if (mask.kind == Kind::none) continue;
    const size_t step = mask.strides[3];
    const size_t start =
        sequence * mask.strides[0] + head * mask.strides[1] + query * mask.strides[2] + first_key * step;
    const F32x4 penalty = simd::splat(mask.penalty);
    const F32x4 hidden = simd::stored<-INFINITY>;
    if (mask.kind == Kind::bias) {
      const F32x4 hiding = simd::splat(zeroes_blind_queries ? -FLT_MAX : -INFINITY);
      mask_each(static_cast<const float*>(mask.data) + start, step, count, scores,
                [=](F32x4 given, F32x4 bias, size_t) {
                  return given + simd::select(bias == hiding, hidden, bias);
                });
    } else if (mask.kind == Kind::padding || mask.kind == Kind::length) {
      const int counts = mask.kind == Kind::length ? -1 : 0;
      mask_each(static_cast<const int32_t*>(mask.data) + start, step, count, scores,
                [=](F32x4 given, I32x4 numbers, size_t key) {
                  const I32x4 bounds = (I32x4{0, 1, 2, 3} + static_cast<int32_t>(first_key + key)) & counts;
                  return simd::select(numbers > bounds, given, given + penalty);
                });
    } else {
      const int keeping = mask.kind == Kind::fill_where_set ? 0 : 1;
      const bool adds = mask.kind == Kind::visibility;
      mask_each(static_cast<const uint8_t*>(mask.data) + start, step, count, scores,
                [=](F32x4 given, auto flags, size_t) {
                  return simd::select(__builtin_convertvector(flags, I32x4) == keeping, given,
                                      adds ? given + hidden : penalty);
                });
    }
  }
}

size_t Attention::place_operands(std::byte* scratch) {
  int64_t floats = 0;
  for (AttentionOperand* operand : {&queries, &keys, &values}) {
    if (!operand->is_copied) operand->ready = operand->given;
    if (!operand->is_copied || operand->is_output) continue;
    const size_t head_stride = operand->capacity * operand->size;
    if (scratch)
      operand->ready = {reinterpret_cast<float*>(scratch) + floats, operand->heads * head_stride, head_stride,
                        operand->size};
    floats += static_cast<int64_t>(batch * operand->heads * head_stride);
  }
  return byte_size(DType::float32, {&floats, 1});
}

void Attention::make_ready(const AttentionOperand& operand, size_t sequence, size_t head) const {
  const size_t size = operand.size;
  const size_t start = past_of(sequence);
  const size_t kept = &operand == &queries ? 0 : start;
  float* into = operand.ready.at(sequence, head, 0);
  const size_t stride = operand.ready.row_stride;
  if (operand.past.data != operand.ready.data) {
    for (size_t row = 0; row < kept; ++row)
      copy_floats(operand.past.at(sequence, head, row), size, into + row * stride);
  }
  into += kept * stride;
  for (size_t row = 0; row < operand.rows; ++row, into += stride) {
    const float* from = operand.given.at(sequence, head, row);
    if (operand.is_rotated) {
      rotation.apply(from, size, rotation.position(sequence, row, start), into);
    } else if (operand.bias) {
      const float* bias = operand.bias + head * size;
      for (size_t i = 0; i < size; ++i) into[i] = from[i] + bias[i];
    } else {
      copy_floats(from, size, into);
    }
  }
  for (size_t row = kept + operand.rows; row < operand.capacity; ++row, into += stride)
    zero_floats(size, into);
}

}  // namespace firecrest
