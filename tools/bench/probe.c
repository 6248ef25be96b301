// The most that one thread of WebAssembly can do: multiply-adds in registers, and reads from main memory.
// Each function returns how much it did.
#include <stddef.h>
#include <wasm_simd128.h>

enum {
  lanes = 4,
  // Enough to hide the latency of two pipelines, and with both operands still within x86's 16 registers.
  accumulators = 12,
  repeats = 4,
  iterations = 1 << 20,
  streams = 4,
  // 384 MiB in all, which is far beyond any cache.
  vectors_per_stream = 6 << 20,
};

// Volatile, so that the compiler neither knows the operands nor drops the results.
static volatile float operand = 0.5F;
static volatile v128_t sink;
static v128_t memory[streams][vectors_per_stream];

__attribute__((export_name("multiplyAdd"))) double multiply_add(void) {
  const v128_t left = wasm_f32x4_splat(operand);
  const v128_t right = wasm_f32x4_splat(operand);
  v128_t sums[accumulators];
#pragma unroll
  for (int sum = 0; sum < accumulators; ++sum) sums[sum] = wasm_f32x4_splat(operand);
  for (int iteration = 0; iteration < iterations; ++iteration) {
#pragma unroll
    for (int step = 0; step < repeats * accumulators; ++step) {
      sums[step % accumulators] = wasm_f32x4_relaxed_madd(left, right, sums[step % accumulators]);
    }
  }
#pragma unroll
  for (int sum = 0; sum < accumulators; ++sum) sink = sums[sum];
  return (double)iterations * repeats * accumulators * lanes;
}

// Pages that were never written all map to one page of zeros, which would sit in the cache.
__attribute__((export_name("fill"))) double fill(void) {
  const v128_t value = wasm_f32x4_splat(operand);
  for (int stream = 0; stream < streams; ++stream) {
    for (size_t index = 0; index < vectors_per_stream; ++index) memory[stream][index] = value;
  }
  return sizeof memory;
}

__attribute__((export_name("read"))) double read_memory(void) {
  v128_t sums[streams] = {0};
#pragma unroll 4
  for (size_t index = 0; index < vectors_per_stream; ++index) {
#pragma unroll
    for (int stream = 0; stream < streams; ++stream) {
      sums[stream] = wasm_i32x4_add(sums[stream], memory[stream][index]);
    }
  }
#pragma unroll
  for (int stream = 0; stream < streams; ++stream) sink = sums[stream];
  return sizeof memory;
}
