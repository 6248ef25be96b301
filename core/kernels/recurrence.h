#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "core/kernels/formula.h"

// What the reference and the tuned kernel of RNN, GRU and LSTM agree on: settings, sizes and places.

namespace firecrest {

/// Each has the value of its number of gates.
enum class Cell : uint8_t { rnn = 1, gru = 3, lstm = 4 };

struct GateActivation {
  enum class Kind : uint8_t {
    sigmoid,
    tanh,
    relu,
    affine,
    leaky_relu,
    thresholded_relu,
    scaled_tanh,
    hard_sigmoid,
    elu,
    softsign,
    softplus,
  };

  /// For `double` and `formula::Lanes`.
  template <typename T>
  T operator()(T x) const {
    using namespace formula;
    switch (kind) {
      case Kind::sigmoid:
        return 1 / (1 + exp(-x));
      case Kind::tanh:
        return tanh(x);
      case Kind::relu:
        return at_least(x, 0);
      case Kind::affine:
        return alpha * x + beta;
      case Kind::leaky_relu:
        return select(x < 0, alpha * x, x);
      case Kind::thresholded_relu:
        return select(x <= alpha, T(0), x);
      case Kind::scaled_tanh:
        return alpha * tanh(beta * x);
      case Kind::hard_sigmoid:
        return at_most(at_least(alpha * x + beta, 0), 1);
      case Kind::elu:
        return select(x < 0, alpha * expm1(x), x);
      case Kind::softsign:
        return x / (1 + abs(x));
      case Kind::softplus:
        return at_least(x, 0) + log1p(exp(-abs(x)));
    }
    return x;
  }

  Kind kind = Kind::tanh;
  float alpha = 0;
  float beta = 0;
};

struct Recurrence {
  size_t gates() const { return static_cast<size_t>(cell); }
  /// The position in the sequence that a direction reads at this turn.
  size_t time_at(size_t direction, size_t turn) const {
    return is_reversed || direction == 1 ? steps - 1 - turn : turn;
  }
  /// These count rows of X, of Y, and of the initial and final states.
  size_t input_row(size_t time, size_t sample) const {
    return is_batch_first ? sample * steps + time : time * batch + sample;
  }
  size_t output_row(size_t time, size_t direction, size_t sample) const {
    return is_batch_first ? (sample * steps + time) * directions + direction
                          : (time * directions + direction) * batch + sample;
  }
  size_t state_row(size_t direction, size_t sample) const {
    return is_batch_first ? sample * directions + direction : direction * batch + sample;
  }

  Cell cell = Cell::rnn;
  size_t directions = 1;
  /// Whether the only direction runs backwards.
  bool is_reversed = false;
  bool is_batch_first = false;
  bool couples_forget_gate = false;
  bool is_linear_before_reset = false;
  /// Bounds what goes into a gate's activation.
  float clip = INFINITY;
  /// For each direction: what ONNX calls f, g and h.
  std::array<std::array<GateActivation, 3>, 2> activations;

  size_t steps = 0;
  size_t batch = 0;
  size_t input_size = 0;
  size_t hidden_size = 0;
};

}  // namespace firecrest
