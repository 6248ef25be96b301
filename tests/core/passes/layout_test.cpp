#include <gmock/gmock.h>

#include "core/ops/registry.h"
#include "core/passes/merging.h"
#include "core/passes/rules.h"
#include "tests/core/passes/rewriting.h"

namespace firecrest::test {
namespace {

std::string channels_last(const std::function<void(Net&)>& build) {
  return rewritten(build, Layout::channels_last);
}

TEST(Layout, ANetworkTransposesOnlyAtItsInput) {
  EXPECT_EQ(channels_last([](Net& n) {
              Variable& stem = n("Sigmoid", n.conv(n.in({batch(), 2, 6, 5}), 3));
              Variable& pooled = n.add("MaxPool", {&stem}, {{"kernel_shape", Ints{2, 2}}});
              Variable& excited = n("Mul", pooled, n("GlobalAveragePool", pooled));
              Variable& block = n("Add", n.conv(excited, 3), pooled);
              n.out(n("Flatten", n("GlobalAveragePool", block)));
            }),
            "Transpose ConvNhwc Sigmoid MaxPoolNhwc ReduceMean Mul ConvNhwc ReduceMean Reshape");
}

TEST(Layout, ConstantsOfAnyRankFollowTheImage) {
  for (const Ints& shape : {Ints{}, Ints{3}, Ints{3, 1}, Ints{3, 1, 1}, Ints{2, 1, 3, 3}}) {
    EXPECT_EQ(
        channels_last([&](Net& n) { n.out(n("Div", n.weights(shape), n.conv(n.in({2, 2, 3, 3}), 3))); }),
        "Transpose ConvNhwc Div Transpose");
  }
}

TEST(Layout, AnOperandInAnotherLayoutOrOfHigherRankStopsTheSinking) {
  EXPECT_EQ(channels_last([](Net& n) { n.out(n("Sub", n.conv(n.in({1, 2, 3, 3}), 3), n.in({3, 3, 3}))); }),
            "Transpose ConvNhwc Transpose Sub");
  EXPECT_EQ(channels_last(
                [](Net& n) { n.out(n("Sub", n.conv(n.in({1, 2, 3, 3}), 3), n.weights({2, 1, 1, 1, 3}))); }),
            "Transpose ConvNhwc Transpose Sub");
}

TEST(Layout, ConcatAndReductionsFollowOnEveryAxis) {
  for (int64_t axis = -4; axis < 4; ++axis) {
    for (const int64_t keepdims : {0, 1}) {
      EXPECT_THAT(channels_last([&](Net& n) {
                    Variable& conv = n.conv(n.in({2, 2, 4, 5}), 3);
                    Variable& joined = n.add("Concat", {&conv, &n("Abs", conv)}, {{"axis", axis}});
                    n.out(n.add("ReduceSum", {&joined, &n.ints({axis})}, {{"keepdims", keepdims}}));
                  }),
                  testing::StartsWith("Transpose ConvNhwc Abs Concat ReduceSum"));
    }
  }
}

TEST(Layout, OneDimensionalWindowsRunAsImagesOfOneRow) {
  EXPECT_EQ(channels_last([](Net& n) {
              Variable& conv = n.conv(n.in({batch(), 2, 9}), 3);
              n.out(n.add("AveragePool", {&conv},
                          {{"kernel_shape", Ints{3}}, {"strides", Ints{2}}, {"pads", Ints{1, 0}}}));
            }),
            "Transpose Unsqueeze ConvNhwc AveragePoolNhwc Squeeze Transpose");
}

TEST(Layout, ASingleElementNeitherSinksForEverNorLendsItsOrder) {
  EXPECT_EQ(channels_last([](Net& n) {
              n.out(n("Add", n.transpose(n.in({1, 1, 1}), {0, 2, 1}), n.weights({1, 1, 1, 2})));
            }),
            "Add");
  EXPECT_EQ(
      channels_last([](Net& n) {
        n.out(n("Add", n.transpose(n.in({2, 3, 4}), {0, 2, 1}), n("Conv", n.in({1, 2, 3}), n.in({1, 2, 3}))));
      }),
      "Conv Add Transpose");
}

TEST(Layout, OneDimensionalTransposedConvolutionsKeepTheirOutputSize) {
  for (const Attributes& size :
       {Attributes{{"output_padding", Ints{1}}}, Attributes{{"output_shape", Ints{8}}},
        Attributes{{"auto_pad", "SAME_UPPER"}}}) {
    EXPECT_EQ(channels_last([&](Net& n) {
                n.out(n.add("ConvTranspose", {&n.in({batch(), 2, 4}), &n.weights({2, 3, 3})},
                            Attributes(size).set("strides", Ints{2})));
              }),
              "Transpose Unsqueeze ConvTransposeNhwc Squeeze Transpose");
  }
}

int transposes_in(const std::function<void(Net&)>& build) {
  const std::string types = " " + channels_last(build) + " ";
  int count = 0;
  for (size_t at = 0; (at = types.find(" Transpose ", at)) != std::string::npos; ++at) ++count;
  return count;
}

using Middle = std::function<Variable&(Net&, Variable& image)>;

int transposes_around(const Middle& middle) {
  return transposes_in([&](Net& n) { n.out(n.conv(middle(n, n.conv(n.in({2, 2, 4, 5}), 3)), 2)); });
}

Variable& joined(Net& n, std::vector<Variable*> parts, int64_t axis = 1) {
  return n.add("Concat", std::move(parts), {{"axis", axis}});
}

std::span<Variable* const> halves(Net& n, Variable& x, int64_t axis = 1) {
  return n.graph().add_operator(operator_named("Split"), {&x}, {{"axis", axis}}, {true, true}).outputs();
}

Variable& doubled(Net& n, Variable& x) {
  return n.add("Resize", {&x, nullptr, &n.constant(Constant(floats({4}, {1, 1, 2, 2})))});
}

TEST(Layout, OperatorsThatNameAnAxisFollowOnEveryOne) {
  for (int64_t axis = -4; axis < 4; ++axis) {
    const Middle middles[] = {
        [&](Net& n, Variable& x) -> Variable& { return n.add("Softmax", {&x}, {{"axis", axis}}); },
        [&](Net& n, Variable& x) -> Variable& { return n.add("LogSoftmax", {&x}, {{"axis", axis}}); },
        [&](Net& n, Variable& x) -> Variable& {
          return n("Add", x, n.cast(n.add("ArgMin", {&x}, {{"axis", axis}}), DType::float32));
        },
        [&](Net& n, Variable& x) -> Variable& { return joined(n, {halves(n, x, axis)[1], &x}, axis); },
        [&](Net& n, Variable& x) -> Variable& {
          return n.add("Slice", {&x, &n.ints({-1}), &n.ints({-9}), &n.ints({axis}), &n.ints({-1})});
        },
        [&](Net& n, Variable& x) -> Variable& {
          return n.add("Pad", {&x, &n.ints({1, 2}), nullptr, &n.ints({axis})}, {{"mode", "edge"}});
        },
        [&](Net& n, Variable& x) -> Variable& {
          return n.add("Resize", {&x, nullptr, nullptr, &n.ints({7})},
                       {{"axes", Ints{axis}}, {"mode", "linear"}});
        },
    };
    for (const Middle& middle : middles)
      EXPECT_EQ(transposes_around(middle), 2) << "axis " << axis << ", case " << &middle - middles;
  }
}

TEST(Layout, OperandsThatListEveryAxisFollow) {
  const Middle middles[] = {
      [](Net& n, Variable& x) -> Variable& {
        return n.add("Slice", {&x, &n.ints({0, 1, 1}), &n.ints({2, 3, 3})});
      },
      [](Net& n, Variable& x) -> Variable& {
        return n.add("Pad", {&x, &n.ints({0, 1, 2, 0, 0, 0, -1, 3}), &n.number(2)});
      },
      [](Net& n, Variable& x) -> Variable& {
        Variable& region = n.constant(Constant(floats({8}, {0, 0, 0.25, 0.5, 1, 1, 1, 0.75})));
        return n.add("Resize", {&x, &region, nullptr, &n.ints({2, 3, 6, 4})},
                     {{"coordinate_transformation_mode", "tf_crop_and_resize"}, {"mode", "linear"}});
      },
      [](Net& n, Variable& x) -> Variable& { return n("Mul", x, n("GlobalMaxPool", x)); },
      [](Net& n, Variable& x) -> Variable& { return n("Mul", x, n.in({4, 5})); },
      [](Net& n, Variable& x) -> Variable& { return n("Mul", x, n.in({2, 3, 1, 1})); },
  };
  for (const Middle& middle : middles)
    EXPECT_EQ(transposes_around(middle), 2) << "case " << &middle - middles;
}

TEST(Layout, QuantisingFollowsUnlessItIsByBlocks) {
  const auto round_trip = [](const Ints& scale_shape, const Attributes& attributes) {
    return transposes_around([&](Net& n, Variable& x) -> Variable& {
      Variable& scale = n.weights(scale_shape, 0.1);
      return n.add("DequantizeLinear", {&n.add("QuantizeLinear", {&x, &scale}, attributes), &scale},
                   attributes);
    });
  };
  EXPECT_EQ(round_trip({}, {{"axis", int64_t{7}}}), 2);
  EXPECT_EQ(round_trip({3}, {}), 2);
  EXPECT_EQ(round_trip({5}, {{"axis", int64_t{-1}}}), 2);
  EXPECT_EQ(round_trip({2, 3, 2, 5}, {{"axis", int64_t{2}}, {"block_size", int64_t{2}}}), 4);
}

TEST(Layout, AUNetOfAnySizeTransposesOnlyAtItsEnds) {
  EXPECT_EQ(transposes_in([](Net& n) {
              const Attributes stride_two = {{"kernel_shape", Ints{2, 2}}, {"strides", Ints{2, 2}}};
              Variable& x = n.in({1, 2, batch(), 4});
              Variable& skip = n("Relu", n.conv(x, 3));
              Variable& low = n.conv(n.add("MaxPool", {&skip}, stride_two), 3);
              Variable& up = n.add("ConvTranspose", {&low, &n.weights({3, 3, 2, 2})}, stride_two);
              Variable& fitted = n.add("Resize", {&up, nullptr, nullptr, &n("Shape", skip)});
              n.out(n("Sigmoid", n.conv(joined(n, {&fitted, &skip, &x}), 2)));
            }),
            2);
}

TEST(Layout, AFeaturePyramidTransposesOnlyItsInputAndOutputs) {
  EXPECT_EQ(transposes_in([](Net& n) {
              Variable& fine = n.conv(n.in({1, 2, 4, 4}), 4);
              Variable& coarse = n.conv(n.add("AveragePool", {&fine}, {{"kernel_shape", Ints{3, 3}}}), 4);
              const auto parts = halves(n, n("Tanh", n("Add", doubled(n, coarse), fine)));
              n.out(n.conv(joined(n, {parts[0], &n.conv(*parts[1], 2), parts[1]}), 2));
              n.out(n.conv(coarse, 2));
            }),
            3);
}

TEST(Layout, BranchesThatAllLeaveShareOneTranspose) {
  EXPECT_EQ(transposes_in([](Net& n) {
              Variable& conv = n.conv(n.in({1, 2, 4, 4}), 4);
              n.out(n("Tanh", conv));
              n.out(n("Abs", conv));
              for (Variable* half : halves(n, conv)) n.out(*half);
            }),
            2);
}

TEST(Layout, ACostlyWayOutDoesNotHoldBackWhatLiesBetweenConvolutions) {
  EXPECT_EQ(transposes_in([](Net& n) {
              Variable& conv = n.conv(n.in({1, 2, 4, 4}), 4);
              Variable& gated = n("Mul", n("Tanh", conv), conv);
              n.out(n.conv(gated, 2));
              for (Variable* half : halves(n, gated)) n.out(n("Abs", *half));
              for (Variable* half : halves(n, gated, 2)) n.out(*half);
            }),
            3);
}

TEST(Layout, TheLastTransposeComesBeforeAnImageGrows) {
  EXPECT_EQ(channels_last([](Net& n) { n.out(doubled(n, n.conv(n.in({1, 2, 4, 4}), 4))); }),
            "Transpose ConvNhwc Transpose Resize");
}

TEST(Layout, AShapeThatOnlyARunTellsNeedsNoTranspose) {
  for (const Attributes& part : {Attributes{}, Attributes{{"start", int64_t{-3}}, {"end", int64_t{3}}}}) {
    EXPECT_EQ(transposes_in([&](Net& n) {
                Variable& scales = n.constant(Constant(floats({4}, {1, 1, 1.7, 1.7})));
                Variable& conv =
                    n.conv(n.add("Resize", {&n.in({1, 2, batch(), batch()}), nullptr, &scales}), 3);
                n.out(n.add("Shape", {&conv}, part));
                n.out(n("Size", conv));
              }),
              1);
  }
}

class DistantSource final : public ByteSource {
 public:
  uint64_t size() const override { return UINT32_MAX; }
  bool has_arrived(uint64_t /*offset*/, uint64_t /*size*/) const override { return false; }
  void read(uint64_t /*offset*/, std::span<std::byte> /*into*/) const override {
    ADD_FAILURE() << "read too early";
  }
};

TEST(Layout, ConstantsThatHaveNotArrivedAreNotRead) {
  Graph graph;
  Net n(graph);
  const auto distant = [&](Ints shape) -> Variable& {
    return n.constant(Constant(DType::float32, std::move(shape), std::make_shared<DistantSource>(), 0));
  };
  Variable& conv = n("Conv", n.in({1, 2, 9}), distant({3, 2, 1}));
  n.out(n("Conv", n("Mul", conv, distant({3, 9})), distant({2, 3, 1})));
  convert_to_channels_last(graph);
  EXPECT_EQ(join(graph.sorted_operators(), " ", [](const Operator* op) { return op->type(); }),
            "Transpose Unsqueeze ConvNhwc Squeeze Mul Unsqueeze ConvNhwc Squeeze Transpose");
}

/// Images of one shape, combined at random.
void build_random_network(Net& n, uint32_t seed) {
  Random random(seed);
  const Dims shape = seed % 2 == 0 ? Dims{2, 2, 2, 2} : Dims{2, 2, 2};
  const int64_t rank = std::ssize(shape);
  std::vector images = {&n.in(shape), &n.in(shape)};
  const auto any = [&]() -> Variable& {
    return *images[random.integer(std::ssize(images) / 3, std::ssize(images) - 1)];
  };
  const auto axis = [&] { return random.integer(0, rank - 1); };
  const Middle steps[] = {
      [](Net& n, Variable& x) -> Variable& { return n.conv(x, 2); },
      [](Net& n, Variable& x) -> Variable& { return n("Tanh", x); },
      [&](Net& n, Variable& x) -> Variable& { return n("Sub", x, any()); },
      [&](Net& n, Variable& x) -> Variable& {
        return n.transpose(x, axis() % 2 == 0 ? to_channels_last(rank) : to_channels_first(rank));
      },
      [&](Net& n, Variable& x) -> Variable& {
        Variable& mean = n.add("ReduceMean", {&any(), &n.ints({axis()})}, {{"keepdims", axis() % 2}});
        return n("Sub", x, mean);
      },
      [&](Net& n, Variable& x) -> Variable& {
        const int64_t along = axis();
        return joined(n, {halves(n, x, along)[1], halves(n, any(), along)[0]}, along);
      },
  };
  for (int i = 0; i < 14; ++i) {
    const Middle& step = steps[random.integer(0, std::ssize(steps) - 1)];
    images.push_back(&step(n, any()));
  }
  n.out(*images.back());
  for (int i = 0; i < 2; ++i) n.out(any());
}

TEST(Layout, MovingOperatorsNeverAddsTransposes) {
  for (uint32_t seed = 0; seed < 150; ++seed) {
    Graph wrapped;
    Net n(wrapped);
    build_random_network(n, seed);
    optimize_graph(wrapped);
    const Rule without_moving[] = {{"wrap", rules::window_to_channels_last},
                                   {"no-op", rules::remove_no_op},
                                   {"fold", rules::fold_constants},
                                   {"cancel", rules::merge_transposes},
                                   {"share", MergeCommonSubexpressions()}};
    rewrite(wrapped, without_moving);
    const auto most = std::ranges::count_if(wrapped.sorted_operators(),
                                            [](const Operator* op) { return op->is("Transpose"); });
    EXPECT_LE(transposes_in([&](Net& net) { build_random_network(net, seed); }), most) << "seed " << seed;
  }
}

}  // namespace
}  // namespace firecrest::test
