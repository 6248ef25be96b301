#include "tests/support/random_graph.h"

#include <algorithm>
#include <cmath>

#include "core/ops/registry.h"
#include "core/shape/shape.h"

namespace firecrest::test {
namespace {

constexpr int64_t max_elements = 600;

class Generator {
 public:
  Generator(Graph& graph, Variable& first, uint32_t seed, int depth = 0)
      : graph_(graph), b_(graph), random_(seed), depth_(depth), values_{&first} {}

  void add_operators(int64_t most_moves) {
    static constexpr void (Generator::* moves[])(Variable&) = {
        &Generator::unary,         &Generator::binary,        &Generator::binary,
        &Generator::with_constant, &Generator::with_constant, &Generator::convolution,
        &Generator::convolution,   &Generator::pool,          &Generator::matmul,
        &Generator::transpose,     &Generator::view,          &Generator::concatenate,
        &Generator::split,         &Generator::reduce,        &Generator::normalize,
        &Generator::activation,    &Generator::repeat,        &Generator::pad,
        &Generator::upsample,      &Generator::control_flow};
    for (int64_t count = random_.integer(4, most_moves); count > 0; --count) {
      // Moves take no care to fit their input: inference turns down those that do not.
      error_of([&] { (this->*moves[random_.integer(0, std::ssize(moves) - 1)])(pick()); });
    }
  }

  void add_outputs() {
    for (Variable* value : values_) {
      if (value == values_.back() || one_in(value->is_read() ? 16 : 2))
        graph_.add_output(concat({"y", value->id()}), *value);
    }
  }

 private:
  bool one_in(int64_t count) { return random_.integer(1, count) == 1; }
  template <typename Item>
  Item any(std::initializer_list<Item> items) {
    return items.begin()[random_.integer(0, std::ssize(items) - 1)];
  }
  /// Mostly the latest, which makes the chains that rules look for.
  Variable& pick() {
    const int64_t back = one_in(3) ? random_.integer(1, 8) : 1;
    return *values_[std::max<int64_t>(0, std::ssize(values_) - back)];
  }
  static int64_t rank(const Variable& x) { return std::ssize(*x.shape()); }
  /// Never the batch, so that every size that must fit another is known at load.
  int64_t inner_axis(const Variable& x) { return random_.integer(1, rank(x) - 1); }
  static int64_t size(const Variable& x, int64_t axis) { return (*x.shape())[axis].value(); }
  Variable& number(double value) { return b_.scalar(value, DType::float32); }
  Variable& weights(Ints shape, double low = -0.5, double high = 0.5) {
    return b_.constant(Constant(random_.tensor(std::move(shape), DType::float32, low, high)));
  }

  Variable& keep(Variable& value) {
    if (!value.shape() || rank(value) < 2 || (*value.shape())[0] != (*values_[0]->shape())[0]) return value;
    const Dim count = product(DimSpan(*value.shape()).subspan(1));
    if (count.is_static() && count.value() <= max_elements) values_.push_back(&value);
    return value;
  }
  Variable& op(std::string_view type, std::vector<Variable*> inputs, Attributes attributes = {}) {
    return keep(b_.add(type, std::move(inputs), std::move(attributes)));
  }

  void unary(Variable& x) {
    op(any({"Relu", "Relu", "Neg", "Abs", "Tanh", "Sigmoid", "Identity", "HardSigmoid"}), {&x});
  }

  void binary(Variable& x) {
    Variable& other = *values_[random_.integer(0, std::ssize(values_) - 1)];
    if (rank(other) == rank(x)) op(any({"Add", "Add", "Sub", "Mul", "Max"}), {&x, &other});
  }

  void with_constant(Variable& x) {
    const int64_t axis = inner_axis(x);
    Ints shape(rank(x) - axis, 1);
    shape[0] = size(x, axis) == 1 ? 3 : size(x, axis);
    const std::string_view type = any({"Add", "Sub", "Mul", "Div"});
    Variable& neutral = number(type == "Mul" || type == "Div" ? 1 : 0);
    Variable& operand = one_in(4) ? neutral : weights(one_in(4) ? Ints{} : shape, 0.5, 1.5);
    op(type, type != "Div" && one_in(3) ? std::vector{&operand, &x} : std::vector{&x, &operand});
  }

  void convolution(Variable& x) {
    const int64_t channels = size(x, 1);
    const int64_t groups = one_in(4) ? channels : 1;
    const int64_t width = any({1, 3});
    Ints shape(rank(x), width);
    shape[0] = one_in(2) ? channels : groups * any({1, 2, 4});
    shape[1] = channels / groups;
    const Attributes attributes = {{"group", groups},
                                   {"pads", Ints(2 * rank(x) - 4, one_in(4) ? 0 : width / 2)}};
    Variable& y = op("Conv", {&x, &weights(shape), one_in(2) ? &weights({shape[0]}) : nullptr}, attributes);
    const auto statistic = [&] { return &weights({shape[0]}, 0.5, 1.5); };
    if (one_in(3)) op("BatchNormalization", {&y, statistic(), statistic(), statistic(), statistic()});
  }

  void pool(Variable& x) {
    if (one_in(3)) return void(op(any({"GlobalAveragePool", "GlobalMaxPool"}), {&x}));
    op(any({"MaxPool", "AveragePool"}), {&x},
       {{"kernel_shape", Ints(rank(x) - 2, 3)}, {"pads", Ints(2 * rank(x) - 4, 1)}});
  }

  void pad(Variable& x) {
    Ints pads(2 * rank(x));
    for (int64_t axis = one_in(4) ? 1 : 2; axis < rank(x); ++axis) {
      pads[axis] = random_.integer(0, 1);
      pads[axis + rank(x)] = random_.integer(0, 1);
    }
    op("Pad", {&x, &b_.ints(pads), one_in(4) ? &number(1) : nullptr},
       {{"mode", one_in(4) ? "edge" : "constant"}});
  }

  void matmul(Variable& x) {
    const int64_t depth = size(x, rank(x) - 1);
    op(rank(x) == 2 && one_in(2) ? "Gemm" : "MatMul", {&x, &weights({depth, one_in(2) ? depth : 4})});
  }

  void transpose(Variable& x) {
    Ints permutation = one_in(2) ? to_channels_last(rank(x)) : to_channels_first(rank(x));
    if (one_in(2)) std::swap(permutation[inner_axis(x)], permutation[inner_axis(x)]);
    keep(b_.transpose(x, permutation));
  }

  void view(Variable& x) {
    if (one_in(3)) {
      Variable& model = *values_[random_.integer(0, std::ssize(values_) - 1)];
      if (product(*model.shape()) == product(*x.shape())) op("Reshape", {&x, &b_.add("Shape", {&model})});
    } else {
      const Ints shape = any<Ints>({{0, -1}, {0, 4, -1}, {0, -1, 2, 2}, {0, 0, -1, 1}, {0, 1, -1}});
      const int64_t count = product(DimSpan(*x.shape()).subspan(1)).value();
      if (count % 4 == 0) keep(b_.reshape(x, shape));
    }
  }

  void concatenate(Variable& x) { op("Concat", {&x, &pick()}, {{"axis", inner_axis(x)}}); }

  void split(Variable& x) {
    const int64_t axis = inner_axis(x);
    const int64_t half = size(x, axis) / 2;
    if (half == 0) return;
    if (one_in(2))
      return void(
          op("Slice", {&x, &b_.ints({any<int64_t>({0, half})}), &b_.ints({INT64_MAX}), &b_.ints({axis})}));
    const Operator& parts =
        graph_.add_operator(operator_named("Split"), {&x, &b_.ints({half, size(x, axis) - half})},
                            {{"axis", axis}}, {true, true});
    for (Variable* part : parts.outputs()) keep(*part);
  }

  void reduce(Variable& x) {
    const int64_t axis = inner_axis(x);
    if (one_in(3)) return void(op("Softmax", {&x}, {{"axis", axis}}));
    op(any({"ReduceMean", "ReduceMax"}), {&x, &b_.ints({axis})},
       {{"keepdims", int64_t{rank(x) == 2 || !one_in(4)}}});
  }

  /// LayerNorm or RMSNorm, or nearly. The large epsilon keeps rounding errors from being magnified.
  void normalize(Variable& x) {
    Variable& axes = b_.ints({one_in(4) ? inner_axis(x) : -1});
    Variable& centred = one_in(2) ? x : op("Sub", {&x, &op("ReduceMean", {&x, &axes})});
    Variable& square = one_in(2) ? op("Pow", {&centred, &number(2)}) : op("Mul", {&centred, &centred});
    op("Div", {&centred, &op("Sqrt", {&op("Add", {&op("ReduceMean", {&square, &axes}), &number(0.25)})})});
  }

  /// GELU, SiLU or HardSwish, or nearly.
  void activation(Variable& x) {
    Variable& gated = one_in(5) ? op("Neg", {&x}) : x;
    if (one_in(2)) {
      Variable& erf = op("Erf", {&op("Div", {&x, &number(one_in(5) ? 1.5 : std::sqrt(2.0))})});
      op("Mul", {&op("Mul", {&gated, &op("Add", {&erf, &number(1)})}), &number(0.5)});
    } else {
      op("Mul", {&gated, one_in(2) ? &op("Sigmoid", {&x})
                                   : &op("HardSigmoid", {&x}, {{"alpha", any({0.2F, 1.0F / 6})}})});
    }
  }

  void upsample(Variable& x) {
    if (one_in(2)) {
      Ints shape(rank(x), any({1, 2}));
      shape[0] = size(x, 1);
      shape[1] = any({2, 4});
      op("ConvTranspose", {&x, &weights(shape)}, {{"strides", Ints(rank(x) - 2, any({1, 2}))}});
      return;
    }
    Values scales(rank(x), 1);
    scales[inner_axis(x)] = any({1.0, 1.5, 2.0});
    op("Resize", {&x, nullptr, &b_.constant(Constant(floats({rank(x)}, scales)))},
       {{"mode", one_in(2) ? "nearest" : "linear"}});
  }

  /// Gives a value of the shape of `like`, from a carried one or else the captured one.
  Body body(const Variable& like, bool is_loop) {
    const Body body = std::make_shared<Graph>(graph_.make_relative());
    const auto add_input = [&]() -> Variable& {
      Dims shape = *like.shape();
      if (!shape[0].is_static()) shape[0] = Dim::symbol("batch");
      return input(*body, shape);
    };
    if (is_loop) {
      input(*body, {}, DType::int64);
      body->add_output("go on", input(*body, {}, DType::boolean));
    }
    Variable& first = add_input();
    Generator inner(*body, first, random_.integer(0, 1 << 30), depth_ + 1);
    inner.add_operators(8);
    Variable* result = *std::find_if(inner.values_.rbegin(), inner.values_.rend(),
                                     [&](const Variable* value) { return value->shape() == first.shape(); });
    if (is_loop) result = &inner.b_.add("Tanh", {&inner.b_.add("Add", {result, &add_input()})});
    body->add_output("result", *result);
    return body;
  }

  void control_flow(Variable& x) {
    if (depth_ == 2) return;
    const auto flag = [&](bool value) { return &b_.scalar(value, DType::boolean); };
    // Far from any value, so that rounding cannot tip it.
    const auto computed_flag = [&] {
      Variable& top = b_.add("ReduceMax", {&b_.add("Tanh", {&x})}, {{"keepdims", int64_t{0}}});
      return &b_.add("Less", {&top, &number(any({-2.0, 2.0}))});
    };
    if (one_in(2)) {
      op("If", {one_in(3) ? flag(one_in(2)) : computed_flag(), &x},
         {{"then_branch", body(x, false)}, {"else_branch", body(x, false)}, {"captures", int64_t{1}}});
    } else {
      op("Loop", {&b_.scalar(any({0.0, 1.0, 2.0}), DType::int64), flag(true), &x, &x},
         {{"body", body(x, true)}, {"captures", int64_t{1}}});
    }
  }

  void repeat(Variable& x) {
    const Operator* original = x.producer();
    if (!original || !original->bodies().empty()) return;
    keep(*b_.copy(*original, {original->inputs().begin(), original->inputs().end()}, original->attributes())
              .outputs[0]);
  }

  Graph& graph_;
  Builder b_;
  Random random_;
  int depth_;
  /// Float32, with the batch first and a static size for each other axis.
  std::vector<Variable*> values_;
};

}  // namespace

Graph random_graph(uint32_t seed) {
  Graph graph;
  Generator generator(graph, input(graph, {seed % 2 == 1 ? Dim::symbol("batch") : 2, 4, 4, 4}), seed);
  generator.add_operators(24);
  generator.add_outputs();
  return graph;
}

testing::AssertionResult matches_plain_run(Session& session, uint32_t seed) {
  Graph graph = random_graph(seed);
  // Outputs are never overwritten.
  for (const Operator* op : graph.sorted_operators()) {
    for (Variable* value : op->outputs()) graph.add_output(concat({"kept", value->id()}), *value);
  }
  Session plain(std::move(graph), nullptr, false);
  Random random(seed);
  for (const int64_t batch : {2, seed % 2 == 1 ? 3 : 2}) {
    const Tensor feed = random.tensor({batch, 4, 4, 4});
    const std::vector<Tensor> expected = run(plain, {feed});
    const std::vector<Tensor> actual = run(session, {feed});
    // Sums are taken in another order, which errs in proportion to their largest terms.
    double largest = 1;
    for (const Tensor& tensor : expected) {
      if (tensor.dtype() != DType::float32) continue;
      for (const float value : tensor.elements<float>()) largest = std::max<double>(largest, std::abs(value));
    }
    for (size_t index = 0; index < actual.size(); ++index) {
      testing::AssertionResult result = is_close(actual[index], expected[index], {1e-5 * largest, 1e-5});
      if (!result) return result << " in output " << session.outputs()[index].name << " of seed " << seed;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace firecrest::test
