#include "core/kernels/attention.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/base/tensor.h"
#include "core/kernels/copy_bytes.h"

namespace firecrest {
namespace {

[[gnu::noinline]] void copy_floats(const float* from, size_t count, float* into) {
  copy_bytes(reinterpret_cast<const std::byte*>(from), count * sizeof(float),
             reinterpret_cast<std::byte*>(into));
}

template <typename Term>
void add_each(size_t count, float* into, size_t stride, Term term) {
#pragma GCC unroll 1
  for (size_t key = 0; key < count; ++key, into += stride) *into += term(key);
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
  if (is_causal) end = std::clamp<int64_t>(own_end, 0, end);
  const int64_t begin = window < 0 ? 0 : std::clamp<int64_t>(own_end - window, 0, end);
  return {static_cast<int32_t>(begin), static_cast<int32_t>(end)};
}

void Attention::add_masks(size_t sequence, size_t head, size_t query, size_t first_key, size_t count,
                          float* into, size_t stride) const {
  using Kind = ScoreMask::Kind;
  for (const ScoreMask& mask : masks) {
    const size_t step = mask.strides[3];
    const size_t start =
        sequence * mask.strides[0] + head * mask.strides[1] + query * mask.strides[2] + first_key * step;
    const float penalty = mask.penalty;
    if (mask.kind == Kind::bias) {
      const float* bias = static_cast<const float*>(mask.data) + start;
      const float hiding = zeroes_blind_queries ? -FLT_MAX : -INFINITY;
      add_each(count, into, stride,
               [=](size_t key) { return bias[key * step] == hiding ? -INFINITY : bias[key * step]; });
    } else if (mask.kind == Kind::visibility) {
      const uint8_t* is_seen = static_cast<const uint8_t*>(mask.data) + start;
      add_each(count, into, stride, [=](size_t key) { return is_seen[key * step] ? 0 : -INFINITY; });
    } else if (mask.kind != Kind::none) {
      const int32_t* numbers = static_cast<const int32_t*>(mask.data) + start;
      const size_t counts = mask.kind == Kind::length ? 1 : 0;
      add_each(count, into, stride, [=](size_t key) {
        return numbers[key * step] > static_cast<int32_t>((first_key + key) * counts) ? 0 : penalty;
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
  copy_floats(operand.past.at(sequence, head, 0), kept * size, into);
  into += kept * size;
  for (size_t row = 0; row < operand.rows; ++row, into += size) {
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
  std::fill_n(into, (operand.capacity - kept - operand.rows) * size, 0.0F);
}

}  // namespace firecrest
