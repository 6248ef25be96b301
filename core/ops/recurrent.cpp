#include "core/ops/recurrent.h"

#include <algorithm>
#include <utility>

#include "core/base/convert.h"
#include "core/ops/families.h"
#include "core/ops/operand_checks.h"

namespace firecrest {
namespace {

namespace port = recurrent_input;
using Kind = GateActivation::Kind;
using Numbers = std::vector<double>;

struct NamedActivation {
  std::string_view name;
  /// How many of alpha and beta it takes, in that order.
  int parameters;
  GateActivation with_defaults;
};

constexpr NamedActivation named_activations[] = {
    {"Sigmoid", 0, {Kind::sigmoid}},
    {"Tanh", 0, {Kind::tanh}},
    {"Relu", 0, {Kind::relu}},
    {"Affine", 2, {Kind::affine, 1, 0}},
    {"LeakyRelu", 1, {Kind::leaky_relu, 0.01F}},
    {"ThresholdedRelu", 1, {Kind::thresholded_relu, 1}},
    {"ScaledTanh", 2, {Kind::scaled_tanh, 1, 1}},
    {"HardSigmoid", 2, {Kind::hard_sigmoid, 0.2F, 0.5F}},
    {"Elu", 1, {Kind::elu, 1}},
    {"Softsign", 0, {Kind::softsign}},
    {"Softplus", 0, {Kind::softplus}},
};

/// Converters from Keras write the names in lower case.
const NamedActivation& activation_named(std::string_view name) {
  const auto same_letter = [](char a, char b) { return (a | ' ') == (b | ' '); };
  for (const NamedActivation& known : named_activations) {
    if (std::ranges::equal(known.name, name, same_letter)) return known;
  }
  reject({"The activation \"", name, "\" is not one of ",
          join(named_activations, ", ", [](const NamedActivation& known) { return known.name; }), "."});
}

void read_activations(const Attributes& attributes, Recurrence& recurrence) {
  const bool is_plain = recurrence.cell == Cell::rnn;
  for (auto& functions : recurrence.activations) functions[0].kind = is_plain ? Kind::tanh : Kind::sigmoid;
  if (!attributes.has("activations") || attributes.texts("activations").empty()) return;
  const Strings& names = attributes.texts("activations");
  const size_t each = is_plain ? 1 : recurrence.gates() - 1;
  const size_t count = each * recurrence.directions;
  // RNN's default in the specification has two names, whatever the direction.
  if (names.size() != count && !(is_plain && names.size() == 2))
    reject({"There must be ", count, " activations, not ", names.size(), "."});
  // Only the activations that have a parameter take one from its list.
  size_t next_alpha = 0;
  size_t next_beta = 0;
  const auto take = [&](std::string_view list, size_t& next, float& into) {
    if (attributes.has(list) && next < attributes.reals(list).size()) into = attributes.reals(list)[next++];
  };
  for (size_t index = 0; index < count; ++index) {
    const NamedActivation& named = activation_named(names[index]);
    GateActivation& activation = recurrence.activations[index / each][index % each];
    activation = named.with_defaults;
    if (named.parameters > 0) take("activation_alpha", next_alpha, activation.alpha);
    if (named.parameters > 1) take("activation_beta", next_beta, activation.beta);
  }
}

void infer_recurrent(Inference& in) {
  const Recurrence settings = recurrence_settings(in.def(), in.attributes());
  const Dims& x = in.shape(port::x);
  const Dim steps = x[settings.is_batch_first ? 1 : 0];
  const Dim batch = x[settings.is_batch_first ? 0 : 1];
  const Dim directions = static_cast<int64_t>(settings.directions);
  Dim hidden = in.shape(port::r)[2];
  if (in.attributes().has("hidden_size"))
    hidden = unify(hidden, in.attributes().integer("hidden_size"), "The last size of R and hidden_size");
  const Dim rows = hidden * static_cast<int64_t>(settings.gates());
  const Dims state =
      settings.is_batch_first ? Dims{batch, directions, hidden} : Dims{directions, batch, hidden};
  const auto require = [&](size_t input, const Dims& shape) {
    if (in.has(input)) require_shape(in.def().inputs[input].name, in.shape(input), shape);
  };
  require(port::w, {directions, rows, x[2]});
  require(port::r, {directions, rows, hidden});
  require(port::bias, {directions, rows * 2});
  require(port::lengths, {batch});
  require(port::initial_h, state);
  require(port::initial_c, state);
  require(port::peepholes, {directions, hidden * 3});
  in.set_shape(settings.is_batch_first ? Dims{batch, steps, directions, hidden}
                                       : Dims{steps, directions, batch, hidden});
  for (size_t output = 1; output < in.def().outputs.size(); ++output) in.set_shape(state, output);
}

/// Zeros for an input that is left out.
Numbers read_or_zeros(const KernelCall& call, size_t input, size_t count) {
  const bool is_given = input < call.inputs.size() && call.inputs[input].present();
  return is_given ? read_as<double>(call.inputs[input]) : Numbers(count);
}

/// The equations of the specification, one unit at a time.
class ReferenceCell {
 public:
  ReferenceCell(const KernelCall& call, const Recurrence& recurrence)
      : is_(recurrence),
        w_(read_as<double>(call.inputs[port::w])),
        r_(read_as<double>(call.inputs[port::r])),
        bias_(read_or_zeros(call, port::bias, is_.directions * 2 * is_.gates() * is_.hidden_size)),
        peepholes_(read_or_zeros(call, port::peepholes, is_.directions * 3 * is_.hidden_size)) {}

  /// Takes the states `h` and `c` of one sample a step further.
  void advance(size_t direction, const double* x, double* h, double* c) const {
    const size_t hidden = is_.hidden_size;
    const size_t rows = is_.gates() * hidden;
    const Numbers before(h, h + hidden);
    const auto activate = [&](size_t function, double value) {
      return is_.activations[direction][function](std::clamp<double>(value, -is_.clip, is_.clip));
    };
    const auto from_input = [&](size_t row) {
      return dot(w_, direction * rows + row, {x, is_.input_size}) + bias_[2 * direction * rows + row];
    };
    const auto from_state = [&](size_t row, const Numbers& state) {
      return dot(r_, direction * rows + row, state) + bias_[(2 * direction + 1) * rows + row];
    };
    Numbers sums(rows);
    for (size_t row = 0; row < rows; ++row) sums[row] = from_input(row) + from_state(row, before);
    const auto gate = [&](size_t number, size_t unit, double peephole = 0) {
      return activate(0, sums[number * hidden + unit] + peephole);
    };

    if (is_.cell == Cell::rnn) {
      for (size_t unit = 0; unit < hidden; ++unit) h[unit] = gate(0, unit);
    } else if (is_.cell == Cell::gru) {
      Numbers reset_state = before;
      for (size_t unit = 0; unit < hidden; ++unit) reset_state[unit] *= gate(1, unit);
      for (size_t unit = 0; unit < hidden; ++unit) {
        const size_t row = 2 * hidden + unit;
        const double recalled = is_.is_linear_before_reset ? gate(1, unit) * from_state(row, before)
                                                           : from_state(row, reset_state);
        const double update = gate(0, unit);
        h[unit] = (1 - update) * activate(1, from_input(row) + recalled) + update * before[unit];
      }
    } else {
      for (size_t unit = 0; unit < hidden; ++unit) {
        const auto peeping_gate = [&](size_t number) {
          const double weight = peepholes_[(3 * direction + number) * hidden + unit];
          return gate(number, unit, weight * c[unit]);
        };
        const double input = peeping_gate(0);
        const double forget = is_.couples_forget_gate ? 1 - input : peeping_gate(2);
        c[unit] = forget * c[unit] + input * activate(1, sums[3 * hidden + unit]);
        h[unit] = peeping_gate(1) * is_.activations[direction][2](c[unit]);
      }
    }
  }

 private:
  static double dot(const Numbers& matrix, size_t row, std::span<const double> vector) {
    double sum = 0;
    for (size_t i = 0; i < vector.size(); ++i) sum += matrix[row * vector.size() + i] * vector[i];
    return sum;
  }

  const Recurrence& is_;
  Numbers w_;
  Numbers r_;
  Numbers bias_;
  Numbers peepholes_;
};

void recur(const KernelCall& call) {
  const Recurrence is = recurrence_of(call);
  check_sequence_lengths(call, is);
  const ReferenceCell cell(call, is);
  const size_t hidden = is.hidden_size;
  const size_t state_size = is.directions * is.batch * hidden;
  const Numbers x = read_as<double>(call.inputs[port::x]);
  Numbers results[] = {Numbers(call.outputs[0].present() ? call.outputs[0].count() : 0),
                       read_or_zeros(call, port::initial_h, state_size),
                       read_or_zeros(call, port::initial_c, state_size)};
  const TensorView& lengths = call.inputs[port::lengths];
  for (size_t sample = 0; sample < is.batch; ++sample) {
    const size_t length = lengths.present() ? lengths.elements<int32_t>()[sample] : is.steps;
    for (size_t direction = 0; direction < is.directions; ++direction) {
      double* h = &results[1][is.state_row(direction, sample) * hidden];
      double* c = &results[2][is.state_row(direction, sample) * hidden];
      for (size_t turn = 0; turn < is.steps; ++turn) {
        const size_t time = is.time_at(direction, turn);
        if (time >= length) continue;
        cell.advance(direction, x.data() + is.input_row(time, sample) * is.input_size, h, c);
        if (!results[0].empty())
          std::copy_n(h, hidden, &results[0][is.output_row(time, direction, sample) * hidden]);
      }
      // As in ONNX Runtime, an empty sequence ends in zeros, whatever it started from.
      for (size_t unit = 0; length == 0 && unit < hidden; ++unit) h[unit] = c[unit] = 0;
    }
  }
  for (size_t index = 0; index < call.outputs.size(); ++index) {
    if (call.outputs[index].present()) write_from(results[index], call.outputs[index]);
  }
}

OpDef& recurrent(OpDefs& ops, std::string_view name, std::string_view description) {
  OpDef& op = ops.emplace_back(name, description);
  const Like x{"X"};
  op.input("X", dtypes::floats).rank(3).input("W", x).rank(3).input("R", x).rank(3).input("B", x).optional();
  op.input("sequence_lens", DType::int32).optional().input("initial_h", x).optional();
  if (name == "LSTM") op.input("initial_c", x).optional().input("P", x).optional();
  return op.output("Y", x)
      .optional()
      .output("Y_h", x)
      .optional()
      .optional_attribute("activation_alpha", AttributeKind::reals)
      .optional_attribute("activation_beta", AttributeKind::reals)
      .optional_attribute("activations", AttributeKind::texts)
      .optional_attribute("clip", AttributeKind::real)
      .choice("direction", {"forward", "reverse", "bidirectional"})
      .optional_attribute("hidden_size", AttributeKind::integer)
      .integer("layout", 0)
      .infer(infer_recurrent)
      .reference(recur);
}

}  // namespace

Recurrence recurrence_settings(const OpDef& def, const Attributes& attributes) {
  Recurrence is;
  is.cell = def.name == "LSTM" ? Cell::lstm : def.name == "GRU" ? Cell::gru : Cell::rnn;
  is.directions = attributes.text("direction") == "bidirectional" ? 2 : 1;
  is.is_reversed = attributes.text("direction") == "reverse";
  is.is_batch_first = attributes.flag("layout");
  is.couples_forget_gate = is.cell == Cell::lstm && attributes.flag("input_forget");
  is.is_linear_before_reset = is.cell == Cell::gru && attributes.flag("linear_before_reset");
  if (attributes.has("clip")) is.clip = attributes.real("clip");
  if (!(is.clip > 0)) reject({"The clip must be above 0."});
  read_activations(attributes, is);
  return is;
}

Recurrence recurrence_of(const KernelCall& call) {
  Recurrence is = recurrence_settings(call.def, call.attributes);
  const IntSpan x = call.inputs[port::x].shape;
  is.steps = x[is.is_batch_first ? 1 : 0];
  is.batch = x[is.is_batch_first ? 0 : 1];
  is.input_size = x[2];
  is.hidden_size = call.inputs[port::r].shape[2];
  return is;
}

void check_sequence_lengths(const KernelCall& call, const Recurrence& recurrence) {
  if (!call.inputs[port::lengths].present()) return;
  for (const int32_t length : call.inputs[port::lengths].elements<int32_t>()) {
    if (length < 0 || std::cmp_greater(length, recurrence.steps))
      reject({"The sequence_lens must lie between 0 and ", recurrence.steps, "; got ", length, "."});
  }
}

void define_recurrent(OpDefs& ops) {
  recurrent(ops, "RNN", "One plain recurrent layer, in one direction or both.");
  recurrent(ops, "GRU", "One layer of gated recurrent units, in one direction or both.")
      .integer("linear_before_reset", 0);
  recurrent(ops, "LSTM", "One layer of long short-term memory, in one direction or both.")
      .output("Y_c", Like{"X"})
      .optional()
      .integer("input_forget", 0);
}

}  // namespace firecrest
