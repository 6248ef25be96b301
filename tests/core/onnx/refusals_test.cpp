#include <random>

#include "core/onnx/opsets.h"
#include "core/ops/registry.h"
#include "tests/core/onnx/importing.h"

namespace firecrest::onnx_test {
namespace {

using namespace std::string_literals;

Model negation(int64_t opset = 21) {
  return {.opset = opset, .inputs = {floats("x", {2})}, .nodes = {node("Neg", {"x"}, {"y"})}};
}

/// A little of everything that the importer reads.
Model varied_model(int64_t weight_rows) {
  return {
      .opset = 9,
      .inputs = {typed("x", tensor_type(DType::float32, {named_axis("n"), fixed_axis(2), fixed_axis(4)}))},
      .initializers = {tensor_header("shape", DType::int64, {2}).packed_integers(7, {-1, 4}),
                       tensor_header("words", DType::string, {1}).text(6, "fir"),
                       external_tensor("bias", {4}, "w.bin", "4", "16"),
                       float_tensor("w", {weight_rows, 4}, Floats(weight_rows * 4))},
      .nodes = {node("Softmax", {"x"}, {"a"}), node("Reshape", {"a", "shape"}, {"b"}),
                node("Split", {"b"}, {"c", "d"}, {int_attribute("axis", 1), ints_attribute("split", {1, 3})}),
                node("Constant", {}, {"k"},
                     {tensor_attribute("value", tensor_header("", DType::float32, {}).real(4, 2))}),
                in_domain("local", node("Leak", {"k"}, {"e"}, {real_attribute("slope", 0.5)})),
                node("Sum", {"c", "e", "bias"}, {"f"}),
                node("Slice", {"f"}, {"y"}, {ints_attribute("starts", {0}), ints_attribute("ends", {1})})},
      .outputs = {floats("y", {1, 4}), untyped("w")},
      .functions = {function("Leak", {"in"}, {"out"},
                             {node("LeakyRelu", {"in"}, {"out"}, {reference_attribute("alpha", "slope")})})},
  };
}

ExternalData varied_data() { return {{"w.bin", source_of(std::string(20, '\0'))}}; }

TEST(OnnxRefusals, SaysWhatAForeignFileIs) {
  const std::pair<std::string, std::string_view> cases[] = {
      {"", "empty"},
      {"<!DOCTYPE html>\n<html></html>", "HTML page"},
      {"\xef\xbb\xbf\n  <html><body>Not found</body></html>", "HTML page"},
      {"<?xml version=\"1.0\"?><Error/>", "XML"},
      {"{\"error\": \"forbidden\"}", "JSON"},
      {"version https://git-lfs.github.com/spec/v1\nsize 12\n", "Git LFS"},
      {"PK\x03\x04\x14\0\0\0"s, "PyTorch"},
      {"\x08\0\0\0\0\0\0\0{\"w\":{}}"s, "safetensors"},
      {"\x1c\0\0\0TFL3\0\0"s, "TensorFlow Lite"},
      {"\x14\0\0\0ORTM\0\0"s, ".ort format"},
      {"\x1f\x8b\x08\0"s, "gzip"},
      {"\x89"
       "CREST\n\x01\0\0\0"s,
       "line ends"},
      {"just some words", "not an ONNX model"},
  };
  for (const auto& [bytes, kind] : cases) {
    EXPECT_THAT(refusal_of_bytes(bytes), AllOf(StartsWith("INVALID_MODEL"), HasSubstr(kind)));
  }
}

TEST(OnnxRefusals, ValidModelThatLooksForeignStillLoads) {
  const std::string bytes = Message().integer(1, 8).text(2, "TFL3 converter").bytes + negation().file().bytes;
  ASSERT_EQ(bytes.substr(4, 4), "TFL3");
  EXPECT_EQ(refusal_of_bytes(bytes), "imported");
}

TEST(OnnxRefusals, PageOrPointerIsNotTakenForExternalWeights) {
  const auto refusal_with = [](const std::string& bytes) {
    return refusal_of({.initializers = {external_tensor("y", {1}, "w.bin")}}, {{"w.bin", source_of(bytes)}});
  };
  for (const char* page : {"<!DOCTYPE html>\n<html>", "\xef\xbb\xbf\n<HTML lang=en>", "<html><body>"})
    EXPECT_THAT(refusal_with(page), StartsWith("EXTERNAL_DATA: The external data \"w.bin\" is an HTML page"));
  EXPECT_THAT(refusal_with("version https://git-lfs.github.com/spec/v1\n"), HasSubstr("git lfs pull"));
  EXPECT_EQ(refusal_with("<ht{"), "imported");
}

TEST(OnnxRefusals, ZeroByteInANameDoesNotEndTheMessage) {
  EXPECT_THAT(refusal_of({.initializers = {external_tensor("y", {1}, "w\0x"s)}}),
              HasSubstr("\"w?x\" is missing"));
}

TEST(OnnxRefusals, EveryPrefixOfAModelIsCalledTruncated) {
  const std::string bytes = negation().file().bytes;
  for (size_t size = 1; size < bytes.size(); ++size) {
    EXPECT_THAT(refusal_of_bytes(bytes.substr(0, size)), HasSubstr("truncated")) << size;
  }
}

TEST(OnnxRefusals, ListsAllUnsupportedOperatorsBeforeWeightsAreNeeded) {
  const Model branch{.nodes = {node("Hidden", {}, {"y"}), in_domain("com.example", node("Warp", {}, {"z"}))}};
  const Model model{
      .opset = 13,
      .initializers = {external_tensor("x", {2}, "absent.bin")},
      .nodes = {in_domain("com.example", node("Warp", {"x"}, {"a"})), node("Gelu", {"a"}, {"b"}),
                in_domain("local", node("Called", {}, {"c"})),
                node("Choose", {"b"}, {"y"}, {graph_attribute("then_branch", branch.graph())})},
      .functions = {function("Called", {}, {"y"}, {node("Inner", {}, {"y"})}),
                    function("Uncalled", {}, {"y"}, {node("Unreached", {}, {"y"})})},
  };
  EXPECT_EQ(
      refusal_of(model),
      "UNSUPPORTED_MODEL: The model uses operators that firecrest does not support: "
      "Warp (domain com.example, 2 nodes), Gelu (domain ai.onnx, used at opset 13 but defined since opset "
      "20, 1 node), "
      "Choose (domain ai.onnx, 1 node), Inner (domain ai.onnx, 1 node), Hidden (domain ai.onnx, 1 node).");
  EXPECT_THROW(OnnxFile(source_of(model.file().bytes)).check_supported(), Error);
}

TEST(OnnxRefusals, FileMayNotUseThePrivateDomain) {
  const auto all = all_operators();
  const auto fused = std::ranges::find(all, firecrest_domain, &OpDef::domain);
  ASSERT_NE(fused, all.end());
  for (const std::string_view domain : {firecrest_domain, std::string_view("ai.onnx")}) {
    EXPECT_THAT(refusal_of({.nodes = {in_domain(domain, node(fused->name, {}, {"y"}))}}),
                HasSubstr(concat({"does not support: ", fused->name, " (domain ", domain})));
  }
}

TEST(OnnxRefusals, UnknownOpsetIsRefusedByNumber) {
  EXPECT_EQ(refusal_of(negation(onnx::newest_opset)), "imported");
  EXPECT_THAT(refusal_of(negation(onnx::newest_opset + 1)),
              StartsWith(concat({"UNSUPPORTED_MODEL: The model uses opset ", onnx::newest_opset + 1})));
}

TEST(OnnxRefusals, DefaultDomainMayBeSpelledOutAndUnusedImportsAreIgnored) {
  Model model = negation();
  model.nodes = {in_domain("ai.onnx", model.nodes[0])};
  const Message file = Message()
                           .integer(1, 8)
                           .child(7, model.graph())
                           .children(8, {opset_import("ai.onnx", 13), opset_import("com.example", 999)});
  EXPECT_EQ(refusal_of_bytes(file.bytes), "imported");
}

TEST(OnnxRefusals, DeeplyNestedGraphsAreRefused) {
  for (const int depth : {40, 2000}) {
    Model model;
    for (int level = 0; level < depth; ++level)
      model.nodes = {node("If", {}, {}, {graph_attribute("g", model.graph())})};
    EXPECT_THAT(refusal_of(model), HasSubstr(depth == 40 ? "nests graphs" : "damaged"));
  }
}

TEST(OnnxRefusals, FieldOfTheWrongWireTypeOrLengthIsDamage) {
  for (const Message& bad_node :
       {Message().integer(4, 1), Message{"\x22\xff\xff\xff\xff\x0f"}, Message{"\x22\x81\x80\x80\x80\x10x"}}) {
    EXPECT_THAT(refusal_of({.nodes = {bad_node}}), HasSubstr("damaged"));
  }
}

TEST(OnnxMutation, DamagedBytesGiveAnErrorOrASoundGraph) {
  std::mt19937 random(7);
  int imported = 0;
  int refused = 0;
  // The larger weight is omitted from the outline, which takes another path through the reader.
  for (const int64_t weight_rows : {1, 260}) {
    const std::string original = varied_model(weight_rows).file().bytes;
    ASSERT_EQ(refusal_of_bytes(original, varied_data()), "imported");
    for (int round = 0; round < 1500; ++round) {
      std::string bytes = original;
      for (int flips = 1 + round % 3; flips > 0; --flips) {
        // The middle of the larger file is all weight.
        const size_t position = (bytes.size() - 200 + random() % 700) % bytes.size();
        bytes[position] =
            static_cast<char>(round % 2 == 0 ? random() : bytes[position] ^ (1 << random() % 8));
      }
      if (round % 16 == 0) bytes.resize(random() % bytes.size());
      try {
        const Graph graph = OnnxFile(source_of(bytes)).import(varied_data());
        verify(graph);
        for (const GraphOutput& output : graph.outputs()) {
          if (const Constant* constant = output.variable->constant()) constant->load();
        }
        ++imported;
      } catch (const Error& error) {
        EXPECT_NE(error.code(), ErrorCode::internal) << error.what();
        ++refused;
      }
    }
  }
  EXPECT_GT(imported, 20);
  EXPECT_GT(refused, 1000);
}

TEST(OnnxRefusals, TooManyNodesAreRefusedAsTheyAreParsed) {
  std::string empty_nodes;
  for (int left = 1'000'001; left > 0; --left) empty_nodes.append({'\n', 0});
  EXPECT_EQ(refusal_of_bytes(Message().text(7, empty_nodes).bytes),
            "UNSUPPORTED_MODEL: The model has more than 1000000 nodes.");
}

}  // namespace
}  // namespace firecrest::onnx_test
