#include <cmath>

#include "core/ops/same_shape.h"
#include "tests/core/format/saving.h"
#include "tests/core/gradients/differences.h"

namespace firecrest::test {
namespace {

using testing::HasSubstr;

std::string refusal(const Graph& graph, const GradientRequest& request) {
  try {
    gradient_graph(graph, request);
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::invalid_edit);
    return error.what();
  }
  return "no error";
}

std::string refusal(const Graph& graph) { return refusal(graph, whole_request(graph)); }

Values first_gradient(const Graph& graph, const std::vector<Tensor>& feeds) {
  return values_of(gradients_of(graph, whole_request(graph), feeds)[0]);
}

/// A block of a CNN and one of an encoder, on images of any size.
void network(Net& n) {
  Variable& stem = n("Swish", n.conv(n.in({batch(), 2, Dim::symbol("height"), Dim::symbol("width")}), 3));
  Variable& block = n("Tanh", n("Add", n.conv(stem, 3), stem));
  Variable& strided =
      n.add("Conv", {&block, &n.weights({4, 3, 2, 2}), &n.weights({4})}, {{"strides", Ints{2, 2}}});
  Variable& tokens = n.transpose(n.reshape(strided, {0, 4, -1}), {0, 2, 1});
  Variable& keys = n("Add", n("MatMul", tokens, n.weights({4, 4})), n.weights({4}));
  Variable& weights = n("Softmax", n("MatMul", tokens, n.transpose(keys, {0, 2, 1})));
  n.out(n.add("LayerNormalization", {&n("Add", n("MatMul", weights, tokens), tokens), &n.weights({4})},
              {{"epsilon", 1.0F}}));
}

TEST(Gradient, AddsInputsAndOutputsAfterTheOriginalOnes) {
  const Graph graph = built([](Net& n) {
    Variable& x = n.in({batch(), 3});
    n.out(n("Mul", x, n.in({batch(), 3})));
    n.out(n("Neg", x));
  });
  const Graph backward = gradient_graph(
      graph, {{{"y0", graph.outputs()[0].variable}}, {{"x1", graph.inputs()[1]}, {"x0", graph.inputs()[0]}}});
  EXPECT_EQ(join(backward.inputs(), " ", [](const Variable* input) { return input->name(); }),
            "x0 x1 y0_grad");
  EXPECT_EQ(join(backward.outputs(), " ", [](const GraphOutput& output) { return output.name; }),
            "y0 y1 x1_grad x0_grad");
  const Variable& seed = *backward.inputs()[2];
  EXPECT_EQ(seed.type().to_string(), "float32 [batch, 3]");
  EXPECT_NE(seed.shape(), backward.inputs()[0]->shape());
  EXPECT_NE(seed.shape(), backward.inputs()[1]->shape());
  EXPECT_EQ(graph.operator_count(), 2U);
}

TEST(Gradient, SumsOverReadersAndOverResults) {
  const Graph graph = built([](Net& n) {
    Variable& x = n.in({2});
    n.out(n("Add", n("Mul", x, x), x));
    n.out(x);
  });
  EXPECT_EQ(first_gradient(graph, {floats({2}, {3, -1}), floats({2}, {1, 2}), floats({2}, {10, 20})}),
            (Values{17, 18}));
}

TEST(Gradient, ReachesConstantsAndInnerValues) {
  Graph graph;
  Net n(graph);
  Variable& x = n.in({2});
  Variable& weight = n.number(3);
  Variable& inner = n("Mul", x, weight);
  // Its decomposition is its input, which has another reader.
  Variable& dropped = n("Dropout", inner);
  Variable& unreported = n("Mul", dropped, inner);
  n.out(inner);
  const GradientRequest request = {{{"z", &unreported}},
                                   {{"weight", &weight}, {"inner", &inner}, {"dropped", &dropped}}};
  const std::vector<Tensor> gradients =
      gradients_of(graph, request, {floats({2}, {1, 2}), floats({2}, {1, 1})}, true);
  EXPECT_TRUE(is_close(gradients[0], floats({}, {30}), exact));
  EXPECT_TRUE(is_close(gradients[1], floats({2}, {6, 12}), exact));
  EXPECT_TRUE(is_close(gradients[2], floats({2}, {3, 6}), exact));
}

TEST(Gradient, OneGraphServesRunsThatBroadcastDifferently) {
  const Graph graph = built([](Net& n) { n.out(n("Add", n.in({batch()}), n.in({batch()}))); });
  for (const bool optimize : {false, true}) {
    Session session(gradient_graph(graph, whole_request(graph)), nullptr, optimize);
    const Tensor one = floats({1}, {0});
    const Tensor three = floats({3}, {1, 2, 4});
    EXPECT_EQ(values_of(run(session, {one, three, three})[1]), Values{7});
    EXPECT_EQ(values_of(run(session, {three, one, three})[1]), values_of(three));
    EXPECT_EQ(values_of(run(session, {three, one, three})[2]), Values{7});
  }
}

TEST(Gradient, BroadcastsOfUnknownRankAreSummed) {
  const Graph graph = built([](Net& n) {
    Variable& x = n.graph().add_input("x", {DType::float64});
    n.out(n("Mul", x, n.in({3}, DType::float64)));
  });
  for (const Ints& shape : {Ints{}, Ints{2, 1}, Ints{2, 3}})
    Differences(graph, {reals(shape), reals({3})}).check(graph, true, to_string(shape));
}

TEST(Gradient, SeedOfAnotherShapeFailsTheRun) {
  const Graph graph = built([](Net& n) { n.out(n("Exp", n.in({batch(), Dim::symbol("width")}))); });
  for (const bool optimize : {false, true}) {
    Session session(gradient_graph(graph, whole_request(graph)), nullptr, optimize);
    for (const Ints& shape : {Ints{1, 3}, Ints{3, 2}, Ints{2, 4}}) {
      EXPECT_THAT(error_of([&] { run(session, {singles({2, 3}), singles(shape)}); }),
                  HasSubstr("y0_grad must have the shape of y0"));
    }
  }
}

TEST(Gradient, IntegersShapesAndStepsEndAPath) {
  const Graph graph = built([](Net& n) {
    Variable& x = n.in({Dim::symbol("n")});
    Variable& blocked = n.add("CumProd", {&x, &n.ints({0})});
    Variable& count = n.cast(n("Size", blocked), DType::float32);
    Variable& whole = n.cast(n.cast(blocked, DType::int32), DType::float32);
    Variable& flag = n.cast(n("Less", blocked, x), DType::float32);
    n.out(n.add("Sum", {&count, &whole, &flag, &n("Floor", blocked)}));
    n.in({2, 2});
  });
  const std::vector<Tensor> gradients =
      gradients_of(graph, whole_request(graph), {singles({3}), singles({2, 2}), singles({3})});
  EXPECT_TRUE(is_close(gradients[0], floats({3}, {0, 0, 0}), exact));
  EXPECT_TRUE(is_close(gradients[1], floats({2, 2}, {0, 0, 0, 0}), exact));
}

TEST(Gradient, NamesOnlyTheOperatorsOnThePathThatHaveNone) {
  Graph graph;
  Net n(graph);
  const auto blocker = [&](const char* name, Variable& x) -> Variable& {
    return Builder(graph, name).add("CumProd", {&x, &n.ints({0})});
  };
  Variable& x = n.in({2, 2});
  Variable& inner = blocker("before", x);
  Variable& y = Builder(graph, "last").add("Det", {&n("Add", blocker("first", inner), blocker("beside", x))});
  n.out(blocker("after", n.unsqueeze(y, {0})));
  EXPECT_EQ(refusal(graph, {{{"y", &y}}, {{"inner", &inner}}}),
            "There is no gradient for CumProd node \"first\", Det node \"last\".");
}

TEST(Gradient, LongRefusalStillNamesEachType) {
  const Graph graph = built([](Net& n) {
    Variable* x = &n.in({2, 2});
    for (int i = 0; i < 20; ++i) x = &n.add("CumProd", {x, &n.ints({0})});
    n.out(n("Det", *x));
  });
  EXPECT_THAT(refusal(graph), testing::EndsWith("CumProd node, Det node and 12 more of those types."));
}

TEST(Gradient, QuantisedValuesAreRefusedRatherThanGivingZeros) {
  EXPECT_EQ(refusal(built([](Net& n) {
              Variable& codes = n("QuantizeLinear", n.in({2}), n.number(0.1));
              n.out(n("DequantizeLinear", n.reshape(codes, {1, 2}), n.number(0.1)));
            })),
            "There is no gradient for QuantizeLinear node, DequantizeLinear node.");
  EXPECT_EQ(
      refusal(built([](Net& n) { n.out(n.cast(n.cast(n.in({2}), DType::float8e5m2), DType::float32)); })),
      "There is no gradient for Cast node.");
}

TEST(Gradient, BadRequestsAreExplained) {
  Graph graph;
  Net n(graph);
  const NamedValue x = {"x", &n.in({2})};
  const NamedValue ids = {"ids", &n.in({2}, DType::int64)};
  const NamedValue y = {"y", &n("Exp", *graph.inputs()[0])};
  graph.add_input("taken_grad", {DType::float32});
  const Graph other = built([](Net& net) { net.in({2}); });
  EXPECT_EQ(refusal(graph, {{y}, {ids}}), "\"ids\" is int64 [2]; only float tensors have gradients.");
  EXPECT_THAT(refusal(graph, {{ids}, {x}}), HasSubstr("only float tensors"));
  EXPECT_EQ(refusal(graph, {{y}, {x, x}}), "\"x\" is listed twice among `of` and `wrt`.");
  EXPECT_THAT(refusal(graph, {{y}, {y}}), HasSubstr("listed twice"));
  EXPECT_THAT(refusal(graph, {{y}, {{"taken", x.variable}}}), HasSubstr("needs the name \"taken_grad\""));
  EXPECT_THAT(refusal(graph, {{y}, {{"x", other.inputs()[0]}}}), HasSubstr("not a value of this graph"));
  EXPECT_THAT(refusal(graph, {{y}, {}}), HasSubstr("at least one value"));
}

TEST(Gradient, CustomRuleComesFirstAndIsChecked) {
  const Graph graph =
      built([](Net& n) { n.out(Builder(n.graph(), "step").add("Round", {&n.in({batch()})})); });
  const auto with = [&](const GradientRule& rule) {
    GradientRequest request = whole_request(graph);
    request.custom_rule = [=](const OpDef& def) { return def.type == "Round" ? rule : nullptr; };
    return request;
  };
  const auto giving = [&](const Tensor& result) {
    return with([=](const Backward&, Builder& b) { return std::vector{&b.constant(Constant(result))}; });
  };
  const std::vector<Tensor> feeds = {floats({2}, {0.2, 0.7}), floats({2}, {3, 4})};
  const auto straight =
      with([](const Backward& in, Builder&) { return std::vector{in.output_gradients[0]}; });
  EXPECT_EQ(values_of(gradients_of(graph, straight, feeds)[0]), (Values{3, 4}));
  const auto null = with([](const Backward&, Builder&) { return std::vector<Variable*>(1); });
  EXPECT_EQ(values_of(gradients_of(graph, null, feeds)[0]), (Values{0, 0}));
  EXPECT_EQ(refusal(graph, with([](const Backward&, Builder&) { return std::vector<Variable*>(); })),
            "Round node \"step\": Its gradient rule must give a result for each of 1 inputs; got 0.");
  EXPECT_EQ(refusal(graph, giving(reals({2}))),
            "Round node \"step\": Its gradient rule must give float32 [batch] for input 0; got float64 [2].");
  EXPECT_THAT(refusal(graph, giving(singles({}))), HasSubstr("got float32 []"));
  EXPECT_THAT(error_of([&] { gradients_of(graph, giving(singles({1})), feeds); }), HasSubstr("step_grad"));
}

TEST(Gradient, DecompositionThatNeverEndsIsRefused) {
  OpDef endless("Endless", "Itself.");
  endless.input("X", DType::float32).output("Y", Like{"X"}).infer(infer_same_shape);
  endless.decompose([](const Operator& op, Builder& b) { return b.copy(op, {&op.input(0)}, {}); });
  const Graph graph = built([&](Net& n) { n.out(n.graph().add_operator(endless, {&n.in({2})}).output()); });
  EXPECT_EQ(refusal(graph), "There is no gradient for Endless node.");
}

TEST(Gradient, DropoutInTrainingUsesTheMaskOfTheForwardPass) {
  const Graph graph = built(
      [](Net& n) { n.out(n.add("Dropout", {&n.in({64}), &n.number(0.5), &n.scalar(1, DType::boolean)})); });
  Session session(gradient_graph(graph, whole_request(graph)), nullptr, true);
  const Tensor ones = floats({64}, Values(64, 1));
  const std::vector<Tensor> outputs = run(session, {ones, ones});
  EXPECT_THAT(values_of(outputs[0]), testing::IsSupersetOf({0, 2}));
  EXPECT_TRUE(is_close(outputs[1], outputs[0], exact));
}

TEST(Gradient, GuardedSoftmaxOfAHiddenRowGivesZeros) {
  const Graph graph = built([](Net& n) {
    Variable& weights = n("Softmax", n.in({2, 2}));
    n.out(n.add("Where", {&n("IsNaN", weights), &n.number(0), &weights}));
  });
  EXPECT_EQ(
      first_gradient(graph, {floats({2, 2}, {-INFINITY, -INFINITY, 1, 1}), floats({2, 2}, {1, 2, 1, 0})}),
      (Values{0, 0, 0.25, -0.25}));
}

TEST(Gradient, NarrowFloatsAreSummedInFloat32) {
  // In float16 the count would be infinite.
  const Graph graph = built(
      [](Net& n) { n.out(n("ReduceMean", n("Expand", n.in({1}, DType::float16), n.ints({1 << 16})))); });
  const Tensor one = tensor_of(DType::float16, {1}, {1});
  EXPECT_TRUE(is_close(gradients_of(graph, whole_request(graph), {one, one})[0], one, exact));
}

TEST(Gradient, FusedTunedAndSavedGraphsAgreeWithDifferences) {
  const Graph graph = built(network);
  const Differences differences(graph, {singles({2, 2, 3, 5})});
  differences.check(graph, true, "as written");
  Graph fused = optimized(copy_graph(graph));
  ASSERT_THAT(types_in(fused), HasSubstr("Linear"));
  differences.check(Saved(save_crest, fused).import(), true, "from a .crest file");
  tune_graph(fused, true);
  ASSERT_THAT(types_in(fused), HasSubstr("ConvNhwc"));
  differences.check(fused, false, "tuned");
}

TEST(Gradient, BackwardGraphSurvivesOnnx) {
  const Graph graph = built(network);
  const Graph backward = gradient_graph(graph, whole_request(graph));
  for (const Operator* op : backward.sorted_operators()) EXPECT_EQ(op->def().domain, "") << op->type();
  const std::vector<Tensor> feeds = {singles({2, 2, 5, 4}), singles({2, 4, 4})};
  Session imported(Saved(save_onnx, backward).import(), nullptr, true);
  EXPECT_TRUE(is_close(run(imported, feeds)[1], gradients_of(graph, whole_request(graph), feeds)[0]));
}

TEST(Gradient, BackwardGraphHasAGradientInTurn) {
  const Graph graph = built([](Net& n) {
    Variable& x = n.in({batch(), 3}, DType::float64);
    n.out(n("Log", n("Softmax", n("Mul", x, n.in({3}, DType::float64)))));
    n.out(n.add("ReduceProd", {&x, &n.ints({1})}));
  });
  const Graph backward = gradient_graph(graph, whole_request(graph));
  // The zeros meet the guards against poles.
  const std::vector<Tensor> feeds = {doubles({2, 3}, {0.5, 0, 2, 0, 0, 1}), reals({3}),
                                     doubles({2, 3}, {0, 1, 0, 2, 0, 1}), reals({2, 1})};
  Graph renamed = backward.make_relative();
  std::vector<StandIn> inputs;
  for (const Variable* original : backward.inputs())
    inputs.push_back({original, &renamed.add_input(concat({"a", inputs.size()}), original->type())});
  const Variable* const results[] = {backward.outputs()[2].variable, backward.outputs()[3].variable};
  for (Variable* result : copy_operators(backward, inputs, results, renamed)) Net(renamed).out(*result);
  Differences(renamed, feeds).check(renamed, true, "the second derivative");
}

}  // namespace
}  // namespace firecrest::test
