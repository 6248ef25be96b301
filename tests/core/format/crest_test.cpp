#include <cstring>

#include "core/format/checksum.h"
#include "core/onnx/size_programs.h"
#include "tests/core/format/saving.h"

namespace firecrest::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Saved split_model() { return {save_crest, built(three_layers), {.max_file_bytes = 15000}}; }

crest::Header header_of(const Saved& saved) { return *crest::read_header(*source_of(saved.files.at("m"))); }

/// Makes the checksum agree with an index that the test has changed.
void reseal(Saved& saved) {
  crest::Header header = header_of(saved);
  std::string& file = saved.files["m"];
  header.checksum = format::checksum(
      std::as_bytes(std::span(file)).first(header.index_size()).subspan(crest::checksummed_from));
  std::memcpy(file.data(), &header, sizeof header);
}

TEST(Crest, TheChecksumIsXxh64) { EXPECT_EQ(format::checksum({}), 0xef46db3751d8e999); }

TEST(Crest, ItIsToldFromOnnxAndRemembersBeingOptimized) {
  const Graph graph = built(three_layers);
  EXPECT_TRUE(Saved(save_crest, graph).open().is_crest());
  EXPECT_FALSE(Saved(save_crest, graph).open().is_optimized());
  EXPECT_TRUE(Saved(save_crest, graph, {.is_optimized = true}).open().is_optimized());
  EXPECT_FALSE(Saved(save_onnx, graph, {.is_optimized = true}).open().is_crest());
}

TEST(Crest, WeightsAreAlignedAndInOrderOfFirstUse) {
  const Tensor first = Random(1).tensor({333});
  const Tensor second = Random(2).tensor({333});
  const Saved saved(save_crest, built([&](Net& n) {
                      Variable& later = n.constant(Constant(second));
                      n.out(n("Mul", n("Add", n.in({333}), n.constant(Constant(first))), later));
                    }));
  const auto place = [&](const Tensor& tensor) {
    return saved.files.at("m").find(static_cast<const char*>(tensor.view().data), 0, 333 * sizeof(float));
  };
  EXPECT_EQ(place(first) % 64, 0);
  EXPECT_EQ(place(second), place(first) + 1344);
}

TEST(Crest, SizesAndPremisesComeBackExactly) {
  const Dim a = Dim::symbol("a");
  const Dim b = Dim::symbol("b");
  const Dims sizes = {2 * a * b + floor_div(a - 1, b + 1), max(min(a, b), 3), broadcast_dim(a, b)};
  const Graph graph = built([&](Net& n) {
    n.in({a});
    n.in({4, b});
    n.out(n.add("Sizes", {}, {{"values", sizes}, {"dtype", int64_t{7}}}));
    n.graph().add_premise({"flatten", a * b, b});
  });
  const Graph loaded = Saved(save_crest, graph).import();
  const Substitutions symbols = {{a, (*loaded.inputs()[0]->shape())[0]},
                                 {b, (*loaded.inputs()[1]->shape())[1]}};
  Dims expected;
  for (const Dim size : sizes) expected.push_back(substitute(size, symbols));
  EXPECT_EQ(loaded.outputs()[0].variable->producer()->attributes().dims("values"), expected);
  ASSERT_EQ(loaded.premises().size(), 1);
  EXPECT_EQ(loaded.premises()[0].node, "flatten");
  EXPECT_EQ(loaded.premises()[0].size, substitute(a * b, symbols));
  EXPECT_EQ(loaded.premises()[0].copied_if_zero, symbols[1].second);
}

TEST(Crest, MalformedSizeExpressionsAreRefused) {
  Graph graph;
  Variable* const operands[] = {&input(graph, {batch()}), nullptr};
  for (const Ints& program :
       std::vector<Ints>{{0}, {8}, {-1}, {0, 1, 2}, {1, 0, 1}, {1, 1, 0}, {1, 2, 0}, {1, 0}}) {
    EXPECT_THAT(error_of([&] { onnx::decode_sizes(program, operands); }), HasSubstr("malformed"))
        << to_string(program);
  }
}

TEST(Crest, NoChangedByteGoesUnnoticedUnlessItIsPadding) {
  const Graph graph =
      optimized(built([](Net& n) { n.out(n("MatMul", n.in({batch(), 20}), n.weights({20, 16}))); }));
  const Saved saved(save_crest, graph);
  const uint64_t padding = header_of(saved).index_size();
  for (size_t position = 0; position < saved.size(); ++position) {
    Saved damaged = saved;
    damaged.files["m"][position] ^= 0x10;
    const bool is_padding = position >= padding && position < crest::aligned(padding);
    EXPECT_EQ(damaged.refusal() == "no error", is_padding) << position;
  }
}

TEST(Crest, AFileCutAnywhereIsCalledTruncated) {
  const Saved saved(save_crest, built(three_layers));
  for (const size_t size : {size_t{8}, size_t{63}, size_t{100}, size_t{20000}, saved.size() - 1}) {
    Saved cut = saved;
    cut.files["m"].resize(size);
    EXPECT_THAT(cut.refusal(), HasSubstr(concat({"truncated: it ends after ", size, " of"})));
  }
}

TEST(Crest, NewerVersionsAreNamed) {
  Saved format(save_crest, built(three_layers));
  Saved domain = format;
  format.files["m"][8] = 2;
  EXPECT_THAT(format.refusal(), AllOf(HasSubstr("version 2 of the .crest format"), HasSubstr("Update")));
  std::string& file = domain.files["m"];
  file[file.find(firecrest_domain) + firecrest_domain.size() + 1] = 9;
  reseal(domain);
  EXPECT_THAT(domain.refusal(), HasSubstr("version 9 of ai.firecrest"));
}

TEST(Crest, ATensorRecordThatPointsOutsideIsRefused) {
  Saved saved(save_crest, built(three_layers));
  saved.files["m"][sizeof(crest::Header) + 7] = 1;
  reseal(saved);
  EXPECT_THAT(saved.refusal(), HasSubstr("the record of tensor 0 is impossible"));
}

TEST(Crest, AHeaderThatAsksForTooManyPartsIsRefused) {
  Saved saved(save_crest, built(three_layers));
  crest::Header header = header_of(saved);
  header.stream_size = header.file_size * (crest::most_files + 1);
  std::memcpy(saved.files["m"].data(), &header, sizeof header);
  EXPECT_THAT(saved.refusal(), HasSubstr("the sizes in its header are impossible"));
}

TEST(Crest, ItsGraphIsNoOnnxModelByItself) {
  const Saved saved(save_crest, optimized(built(three_layers)));
  const crest::Header header = header_of(saved);
  const ModelFile graph(source_of(saved.files.at("m").substr(header.graph_offset(), header.graph_size)));
  EXPECT_EQ(graph.unsupported_operators(), Strings{"Linear (domain ai.firecrest, 3 nodes)"});
}

TEST(Crest, EachFaultOfAPartIsNamed) {
  const auto refusal_after = [](const std::function<void(std::map<std::string, std::string>&)>& harm) {
    Saved saved = split_model();
    harm(saved.files);
    return saved.refusal();
  };
  const Saved other(save_crest, optimized(built(three_layers)), {.max_file_bytes = 15000});
  EXPECT_THAT(refusal_after([](auto& files) { files.erase("m.part3"); }),
              HasSubstr("\"m.part3\" of the model is missing"));
  EXPECT_THAT(refusal_after([](auto& files) { std::swap(files["m.part2"], files["m.part3"]); }),
              HasSubstr("\"m.part2\" holds part 3"));
  EXPECT_THAT(refusal_after([](auto& files) { files["m.part4"].pop_back(); }),
              HasSubstr("\"m.part4\" is truncated"));
  EXPECT_THAT(refusal_after([](auto& files) { files["m.part4"].back() ^= 1; }),
              AllOf(HasSubstr("checksum"), HasSubstr("\"m.part4\" is damaged")));
  EXPECT_THAT(refusal_after([&](auto& files) { files["m.part2"] = other.files.at("m.part2"); }),
              HasSubstr("\"m.part2\" belongs to another model"));
  EXPECT_THAT(refusal_after([](auto& files) { files["m.part2"] = "<html>"; }),
              HasSubstr("\"m.part2\" is no part"));
  EXPECT_THAT(refusal_after([](auto& files) { files["m"] = files["m.part2"]; }),
              HasSubstr("Load the main file"));
}

}  // namespace
}  // namespace firecrest::test
