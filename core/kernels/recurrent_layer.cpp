#include "core/kernels/recurrent_layer.h"

#include <algorithm>

namespace firecrest {
namespace {

using simd::F32x4;
using simd::lanes;

constexpr size_t block_vectors = block_units / lanes;

/// The same block of units for each of several rows.
template <typename Number>
struct Rows {
  Number* operator[](size_t row) const { return first + row * stride; }

  Number* first;
  size_t stride;
};

template <size_t Count>
void multiply_rows(const float* panel, size_t depth, Rows<const float> a, Rows<const float> start,
                   Rows<float> into, size_t first) {
  F32x4 sums[Count][block_vectors];
  for (size_t row = 0; row < Count; ++row) {
    for (size_t v = 0; v < block_vectors; ++v) sums[row][v] = simd::load(start[first + row] + v * lanes);
  }
  for (size_t k = 0; k < depth; ++k, panel += block_units) {
    for (size_t row = 0; row < Count; ++row) {
      const F32x4 factor = simd::splat(a[first + row][k]);
      for (size_t v = 0; v < block_vectors; ++v)
        sums[row][v] = simd::multiply_add(factor, simd::load(panel + v * lanes), sums[row][v]);
    }
  }
  for (size_t row = 0; row < Count; ++row) {
    for (size_t v = 0; v < block_vectors; ++v) simd::store(into[first + row] + v * lanes, sums[row][v]);
  }
}

/// into = start + a * panel.
[[gnu::noinline]] void multiply(const float* panel, size_t depth, Rows<const float> a,
                                Rows<const float> start, Rows<float> into, size_t rows) {
  size_t row = 0;
  for (; row + 2 <= rows; row += 2) multiply_rows<2>(panel, depth, a, start, into, row);
  if (row < rows) multiply_rows<1>(panel, depth, a, start, into, row);
}

[[gnu::noinline]] F32x4 activate(const GateActivation& function, F32x4 x) {
  return function(formula::Lanes(x)).values;
}

/// Zeros where `from` is null.
[[gnu::noinline]] void copy_or_clear(const float* from, size_t count, float* into) {
  size_t i = 0;
  for (; i + lanes <= count; i += lanes) simd::store(into + i, from ? simd::load(from + i) : F32x4{});
  simd::store_first(into + i, count - i, from ? simd::load_first(from + i, count - i) : F32x4{});
}

/// One direction's part of the work memory, in rows of whole blocks.
struct Work {
  static constexpr size_t bias_rows = 4;
  static constexpr size_t peephole_rows = 3;

  static int64_t rows(const Recurrence& is) {
    const auto batch = static_cast<int64_t>(is.batch);
    return bias_rows + peephole_rows + 3 * batch + batch * is.steps * is.gates();
  }

  Work(const RecurrentLayer& layer, size_t direction, size_t unit = 0)
      : width(unit_blocks(layer.is.hidden_size) * block_units),
        bias{layer.work + direction * rows(layer.is) * width + unit, width},
        peepholes{bias[bias_rows], width},
        states{{peepholes[peephole_rows], width}, {peepholes[peephole_rows + layer.is.batch], width}},
        memory{states[1][layer.is.batch], width},
        sums{memory[layer.is.batch], layer.is.gates() * width} {}

  size_t width;
  /// One row for each gate. A GRU's fourth is the bias that its reset gate scales.
  Rows<float> bias;
  Rows<float> peepholes;
  /// Each turn reads one and writes the other.
  Rows<float> states[2];
  /// For each sample, an LSTM's cell state, or what a GRU's reset gate scales or has scaled.
  Rows<float> memory;
  /// For each row of X, what goes into each gate.
  Rows<float> sums;
};

const float* row_of(const float* matrix, size_t row, size_t size) {
  return matrix ? matrix + row * size : nullptr;
}

/// The cell's equations for one vector of units of one sample.
struct Units {
  F32x4 sum(size_t gate) const { return simd::load(sums + gate * width); }
  F32x4 squash(size_t function, F32x4 x) const {
    return activate(functions[function], simd::at_most(simd::at_least(x, -clip), clip));
  }

  F32x4 next_of_gru(bool is_linear_before_reset, F32x4 h) const {
    const F32x4 recalled = is_linear_before_reset ? squash(0, sum(1)) * simd::load(memory) : F32x4{};
    const F32x4 update = squash(0, sum(0));
    return (1.0F - update) * squash(1, sum(2) + recalled) + update * h;
  }

  F32x4 next_of_lstm(bool couples_forget_gate, const float* peepholes) const {
    F32x4 c = simd::load(memory);
    const auto gate = [&](size_t number) {
      return squash(0, sum(number) + simd::load(peepholes + number * width) * c);
    };
    const F32x4 input = gate(0);
    c = (couples_forget_gate ? 1.0F - input : gate(2)) * c + input * squash(1, sum(3));
    simd::store(memory, c);
    return gate(1) * activate(functions[2], c);
  }

  const GateActivation* functions;
  F32x4 clip;
  const float* sums;
  size_t width;
  float* memory;
};

}  // namespace

void pack_gate_weights(const float* weights, size_t gates, size_t hidden_size, size_t depth, float* into) {
  for (size_t gate = 0; gate < gates; ++gate) {
    for (size_t unit = 0; unit < hidden_size; unit += block_units, into += depth * block_units) {
      const size_t units = std::min(block_units, hidden_size - unit);
      if (units < block_units) copy_or_clear(nullptr, depth * block_units, into);
      const float* from = weights + (gate * hidden_size + unit) * depth;
#pragma GCC unroll 1
      for (size_t column = 0; column < units; ++column, from += depth) {
        for (size_t k = 0; k < depth; ++k) into[k * block_units + column] = from[k];
      }
    }
  }
}

int64_t RecurrentLayer::work_size(const Recurrence& is) {
  return Work::rows(is) * is.directions * unit_blocks(is.hidden_size) * block_units;
}

void RecurrentLayer::begin() const {
  const size_t hidden = is.hidden_size;
  for (size_t direction = 0; direction < is.directions; ++direction) {
    const Work at(*this, direction);
    copy_or_clear(nullptr, at.sums.first - at.bias.first, at.bias.first);
    for (size_t row = 0; bias && row < 2 * is.gates(); ++row) {
      const bool is_scaled = is.is_linear_before_reset && row == 5;
      float* into = at.bias[is_scaled ? 3 : row % is.gates()];
      const float* from = row_of(bias, 2 * is.gates() * direction + row, hidden);
      for (size_t unit = 0; unit < hidden; ++unit) into[unit] += from[unit];
    }
    for (size_t row = 0; row < Work::peephole_rows; ++row)
      copy_or_clear(row_of(peepholes, Work::peephole_rows * direction + row, hidden), hidden,
                    at.peepholes[row]);
    for (size_t sample = 0; sample < is.batch; ++sample) {
      copy_or_clear(row_of(initial_h, is.state_row(direction, sample), hidden), hidden, at.states[0][sample]);
      copy_or_clear(row_of(initial_c, is.state_row(direction, sample), hidden), hidden, at.memory[sample]);
    }
  }
}

void RecurrentLayer::project(size_t item, size_t row_begin, size_t row_end) const {
  const size_t direction = item / unit_blocks(is.hidden_size);
  const size_t unit = item % unit_blocks(is.hidden_size) * block_units;
  const size_t depth = is.input_size;
  const Work at(*this, direction, unit);
  for (size_t gate = 0; gate < is.gates(); ++gate) {
    multiply(packed_w + ((direction * is.gates() + gate) * at.width + unit) * depth, depth,
             {x + row_begin * depth, depth}, {at.bias[gate], 0},
             {at.sums[row_begin] + gate * at.width, at.sums.stride}, row_end - row_begin);
  }
}

void RecurrentLayer::advance(size_t item, size_t turn, size_t phase) const {
  const size_t hidden = is.hidden_size;
  const size_t direction = item / unit_blocks(hidden);
  const size_t unit = item % unit_blocks(hidden) * block_units;
  const size_t time = is.time_at(direction, turn);
  const Work at(*this, direction, unit);
  const Rows<float> before = at.states[turn % 2];
  const Rows<float> after = at.states[1 - turn % 2];
  const Rows<float> sums{at.sums[is.input_row(time, 0)], is.input_row(0, 1) * at.sums.stride};

  const bool only_resets = phase + 1 < phases();
  for (size_t gate = phase * 2; gate < (only_resets ? 2 : is.gates()); ++gate) {
    const float* panel = packed_r + ((direction * is.gates() + gate) * at.width + unit) * hidden;
    const Rows<const float> state{(phase == 1 ? at.memory : before).first - unit, at.width};
    float* into = sums.first + gate * at.width;
    if (is.is_linear_before_reset && gate == 2) {
      multiply(panel, hidden, state, {at.bias[3], 0}, at.memory, is.batch);
    } else {
      multiply(panel, hidden, state, {into, sums.stride}, {into, sums.stride}, is.batch);
    }
  }

  const size_t count = std::min(block_units, hidden - unit);
  for (size_t sample = 0; sample < is.batch; ++sample) {
    // Past its end a sample keeps its state, which also starts a backward direction at the right place.
    const bool is_active = !lengths || time < static_cast<size_t>(lengths[sample]);
#pragma GCC unroll 1
    for (size_t i = 0; i < count; i += lanes) {
      const Units units{is.activations[direction].data(), simd::splat(is.clip), sums[sample] + i, at.width,
                        at.memory[sample] + i};
      F32x4 h = simd::load(before[sample] + i);
      if (only_resets) {
        simd::store(units.memory, units.squash(0, units.sum(1)) * h);
      } else if (is_active) {
        h = is.cell == Cell::lstm  ? units.next_of_lstm(is.couples_forget_gate, at.peepholes.first + i)
            : is.cell == Cell::gru ? units.next_of_gru(is.is_linear_before_reset, h)
                                   : units.squash(0, units.sum(0));
      }
      simd::store(after[sample] + i, h);
    }
    if (y && !only_resets) {
      copy_or_clear(is_active ? after[sample] : nullptr, count,
                    y + is.output_row(time, direction, sample) * hidden + unit);
    }
  }
}

void RecurrentLayer::finish() const {
  for (size_t direction = 0; direction < is.directions; ++direction) {
    const Work at(*this, direction);
    for (size_t sample = 0; sample < is.batch; ++sample) {
      const bool is_empty = lengths ? lengths[sample] == 0 : is.steps == 0;
      const auto write = [&](Rows<float> state, float* into) {
        if (!into) return;
        copy_or_clear(is_empty ? nullptr : state[sample], is.hidden_size,
                      into + is.state_row(direction, sample) * is.hidden_size);
      };
      write(at.states[is.steps % 2], final_h);
      write(at.memory, final_c);
    }
  }
}

}  // namespace firecrest
