#include "tests/core/onnx/importing.h"

namespace firecrest::onnx_test {
namespace {

Constant first_output(const Graph& graph) { return *graph.outputs()[0].variable->constant(); }
Constant initializer(const Message& tensor, const ExternalData& files = {}) {
  return first_output(import_model({.initializers = {tensor}}, files));
}
Model constant_node(const Message& attribute) {
  return {.nodes = {node("Constant", {}, {"y"}, {attribute})}};
}

std::string stored_bytes(const Constant& constant) {
  const Tensor tensor = constant.load();
  const std::span<const std::byte> bytes = tensor.view().bytes();
  return bytes_of_elements(std::vector(bytes.begin(), bytes.end()));
}

class CountingSource final : public ByteSource {
 public:
  explicit CountingSource(std::string_view bytes) : source_(source_of(bytes)) {}
  uint64_t size() const override { return source_->size(); }
  void read(uint64_t offset, std::span<std::byte> into) const override {
    ++reads;
    bytes_read += into.size();
    source_->read(offset, into);
  }

  mutable size_t reads = 0;
  mutable size_t bytes_read = 0;

 private:
  std::shared_ptr<const ByteSource> source_;
};

TEST(OnnxTensors, EachTypedFieldGivesTheBytesOfRawDataPackedOrNot) {
  struct Case {
    DType dtype;
    int64_t count;
    uint32_t field;
    Ints stored;
    std::string expected;
  };
  const Case cases[] = {
      {DType::int8, 2, 5, {-3, 100}, bytes_of_elements<int8_t>({-3, 100})},
      {DType::uint8, 2, 5, {255, 1}, "\xff\x01"},
      {DType::int16, 2, 5, {-300, 7}, bytes_of_elements<int16_t>({-300, 7})},
      {DType::uint16, 1, 5, {65535}, "\xff\xff"},
      {DType::int32, 2, 5, {INT32_MIN, 5}, bytes_of_elements<int32_t>({INT32_MIN, 5})},
      {DType::boolean, 3, 5, {1, 0, 256}, bytes_of_elements<uint8_t>({1, 0, 1})},
      {DType::float16, 1, 5, {0x3c01}, "\x01\x3c"},
      {DType::bfloat16, 1, 5, {0xbf81}, "\x81\xbf"},
      {DType::float8e5m2, 2, 5, {0x3c, 0xc0}, "\x3c\xc0"},
      {DType::int4, 3, 5, {0xf1, 0x07}, "\xf1\x07"},
      {DType::uint2, 5, 5, {0xe4, 0x02}, "\xe4\x02"},
      {DType::int64, 2, 7, {INT64_MIN, INT64_MAX}, bytes_of_elements<int64_t>({INT64_MIN, INT64_MAX})},
      {DType::uint32, 1, 11, {UINT32_MAX}, "\xff\xff\xff\xff"},
      {DType::uint64, 1, 11, {-2}, bytes_of_elements<uint64_t>({UINT64_MAX - 1})},
  };
  for (const Case& row : cases) {
    SCOPED_TRACE(dtype_name(row.dtype));
    const Message header = tensor_header("y", row.dtype, {row.count});
    EXPECT_EQ(stored_bytes(initializer(Message(header).integers(row.field, row.stored))), row.expected);
    EXPECT_EQ(stored_bytes(initializer(Message(header).packed_integers(row.field, row.stored))),
              row.expected);
    EXPECT_EQ(stored_bytes(initializer(Message(header).text(9, row.expected))), row.expected);
  }
}

TEST(OnnxTensors, FloatDataMayComeInPiecesOfAnySize) {
  const Floats values = counting_from(0, 3002);
  const Message tensor = tensor_header("y", DType::float32, {3002})
                             .real(4, 0)
                             .text(4, bytes_of_elements(counting_from(1, 3000)))
                             .text(4, bytes_of_elements<float>({3001}));
  EXPECT_EQ(stored_bytes(initializer(tensor)), bytes_of_elements(values));
}

TEST(OnnxTensors, BoolsAreZeroOrOneWhateverTheFileHolds) {
  for (const int64_t count : {3, 10000}) {
    const Message tensor = tensor_header("y", DType::boolean, {count}).text(9, std::string(count, '\x7f'));
    EXPECT_EQ(stored_bytes(initializer(tensor)), std::string(count, '\x01'));
  }
}

TEST(OnnxTensors, StringsAreHandlesIntoTheGraphsTable) {
  const Graph graph =
      import_model({.initializers = {tensor_header("y", DType::string, {3}).texts(6, {"fir", "", "crest"})}});
  const Tensor tensor = first_output(graph).load();
  Strings texts;
  for (const uint32_t handle : tensor.elements<uint32_t>()) texts.emplace_back(graph.strings().text(handle));
  EXPECT_THAT(texts, ElementsAre("fir", "", "crest"));
}

TEST(OnnxTensors, RawBytesAreNeverTakenForStringHandles) {
  EXPECT_THAT(
      refusal_of({.initializers = {tensor_header("y", DType::string, {1}).text(9, "\xff\xff\xff\x7f")}}),
      HasSubstr("needs 1 strings, but the model gives 0"));
}

TEST(OnnxTensors, EmptyTensorNeedsNoData) {
  EXPECT_EQ(initializer(tensor_header("y", DType::float32, {2, 0})).shape(), (Ints{2, 0}));
}

TEST(OnnxTensors, SmallTensorIsResident) { EXPECT_EQ(initializer(float_tensor("y", {2}, {1, 2})).cost(), 0); }

TEST(OnnxTensors, LargeWeightIsReadOnlyWhenLoadedWhereverItIsStored) {
  constexpr int64_t count = 250000;
  const std::string data = bytes_of_elements(counting_from(0, count));
  const Message raw = tensor_header("y", DType::float32, {count}).text(9, data);
  const Model models[] = {
      {.initializers = {raw}},
      {.initializers = {tensor_header("y", DType::float32, {count}).text(4, data)}},
      {.initializers = {tensor_header("y", DType::float64, {count / 2}).text(10, data)}},
      constant_node(tensor_attribute("value", raw)),
      {.nodes = {in_domain("local", node("Weight", {}, {"y"}))},
       .functions = {function("Weight", {}, {"y"}, constant_node(tensor_attribute("value", raw)).nodes)}},
  };
  for (const Model& model : models) {
    const auto source = std::make_shared<CountingSource>(model.file().bytes);
    const Constant weight = first_output(OnnxFile(source).import());
    EXPECT_LT(source->bytes_read, 10000U);
    EXPECT_LE(source->reads, 2U);
    EXPECT_TRUE(stored_bytes(weight) == data);
  }
}

TEST(OnnxTensors, ManySmallFieldsTakeFewReads) {
  Model model{.initializers = {float_tensor("y", {1}, {1})}};
  for (int index = 0; index < 2000; ++index) {
    model.initializers.push_back(float_tensor(concat({"w", index}), {64}, Floats(64)));
  }
  const auto source = std::make_shared<CountingSource>(model.file().bytes);
  EXPECT_EQ(OnnxFile(source).import().variable_ids(), 2001U);
  EXPECT_LT(source->reads, 12U);
}

TEST(OnnxTensors, DataThatDoesNotMatchItsShapeIsRefusedByName) {
  EXPECT_EQ(refusal_of({.initializers = {float_tensor("y", {2, 2}, {1, 2, 3})}}),
            "INVALID_MODEL: Initializer \"y\": A float32 tensor of shape [2, 2] needs 16 bytes, but the "
            "model gives 12.");
  EXPECT_THAT(refusal_of({.initializers = {float_tensor("y", {5000}, Floats(4999))}}),
              HasSubstr("gives 19996"));
  EXPECT_THAT(refusal_of({.initializers = {tensor_header("y", DType::int64, {1}).integers(7, {1, 2})}}),
              HasSubstr("gives 16"));
  EXPECT_THAT(refusal_of(constant_node(tensor_attribute("value", float_tensor("", {2}, {1})))),
              StartsWith("INVALID_MODEL: Constant node \"y\": A float32 tensor of shape [2]"));
}

TEST(OnnxTensors, ImpossibleShapesAndDtypesAreRefusedByName) {
  EXPECT_THAT(refusal_of({.initializers = {float_tensor("y", {-1, -1}, {1})}}),
              AllOf(HasSubstr("\"y\""), HasSubstr("negative")));
  EXPECT_THAT(refusal_of({.initializers = {float_tensor("y", {int64_t{1} << 32, int64_t{1} << 32}, {})}}),
              AllOf(HasSubstr("\"y\""), HasSubstr("limit")));
  EXPECT_THAT(refusal_of({.initializers = {tensor_header("y", static_cast<DType>(14), {0})}}),
              AllOf(StartsWith("UNSUPPORTED_MODEL"), HasSubstr("\"y\""), HasSubstr("complex64")));
}

TEST(OnnxTensors, SparseInitializerIsRefusedByName) {
  EXPECT_THAT(refusal_of({.sparse_initializers = {Message().child(1, float_tensor("y", {1}, {1}))}}),
              StartsWith("UNSUPPORTED_MODEL: Initializer \"y\" is sparse"));
}

TEST(OnnxExternalData, ListsEachLocationOnce) {
  const Model model{
      .initializers = {external_tensor("a", {1}, "one.bin"), external_tensor("b", {1}, "one.bin", "4")},
      .nodes = constant_node(tensor_attribute("value", external_tensor("", {1}, "../two.bin"))).nodes};
  EXPECT_THAT(OnnxFile(source_of(model.file().bytes)).external_locations(),
              ::testing::UnorderedElementsAre("one.bin", "../two.bin"));
}

TEST(OnnxExternalData, IsReadLazilyFromItsOffset) {
  const auto file = std::make_shared<CountingSource>(bytes_of_elements<float>({1, 2, 3, 4}));
  const Constant weight = initializer(external_tensor("y", {2}, "w.bin", "4", "8"), {{"w.bin", file}});
  EXPECT_EQ(file->reads, 1U) << "Only its start, to see that it is no web page.";
  EXPECT_EQ(stored_bytes(weight), bytes_of_elements<float>({2, 3}));
  EXPECT_EQ(file->reads, 2U);
  EXPECT_EQ(stored_bytes(initializer(external_tensor("y", {1}, "w.bin"), {{"w.bin", file}})),
            bytes_of_elements<float>({1}));
}

TEST(OnnxExternalData, BadReferencesAreRefusedByName) {
  const std::pair<Message, std::string_view> cases[] = {
      {external_tensor("y", {2}, "absent.bin"),
       "EXTERNAL_DATA: Initializer \"y\": Its external data file \"absent.bin\" is missing"},
      {external_tensor("y", {2}, "w.bin", "9"),
       "EXTERNAL_DATA: Initializer \"y\": Its 8 bytes at offset 9 lie past the end"},
      {external_tensor("y", {2}, "w.bin", "9223372036854775807"), "past the end"},
      {external_tensor("y", {2}, "w.bin", "-4"), "\"-4\" is not a number of bytes"},
      {external_tensor("y", {2}, "w.bin", "4x"), "\"4x\" is not a number of bytes"},
      {external_tensor("y", {2}, "w.bin", "0", "12"), "needs 8 bytes, but the model gives 12"},
      {external_tensor("y", {2}, ""), "\"y\": Its data is external, but has no location"},
  };
  for (const auto& [tensor, message] : cases) {
    EXPECT_THAT(refusal_of({.initializers = {tensor}}, {{"w.bin", source_of(std::string(16, 'w'))}}),
                HasSubstr(message));
  }
}

TEST(OnnxConstantNode, BecomesAConstantInEachNumericForm) {
  const auto sparse = [](const Message& indices) {
    return attribute_header("sparse_value", 11)
        .child(22, Message().child(1, float_tensor("", {2}, {5, 6})).child(2, indices).integers(3, {2, 2}));
  };
  const std::pair<Message, Values> cases[] = {
      {tensor_attribute("value", float_tensor("", {1, 2}, {1, 2})), {{1, 2}, {1, 2}}},
      {int_attribute("value_int", -7), {{}, {-7}, DType::int64}},
      {ints_attribute("value_ints", {3, 4}), {{2}, {3, 4}, DType::int64}},
      {ints_attribute("value_ints", {}), {{0}, {}, DType::int64}},
      {real_attribute("value_float", 0.5), {{}, {0.5}}},
      {attribute_header("value_floats", 6).real(7, 1.5).real(7, 2.5), {{2}, {1.5, 2.5}}},
      {sparse(int64_tensor("", {2}, {1, 2})), {{2, 2}, {0, 5, 6, 0}}},
      {sparse(int64_tensor("", {2, 2}, {0, 1, 1, 1})), {{2, 2}, {0, 5, 0, 6}}},
  };
  for (const auto& [attribute, expected] : cases) {
    const Graph graph = import_model(constant_node(attribute));
    EXPECT_EQ(graph.operator_count(), 0U);
    const Tensor value = first_output(graph).load();
    expect_values({value.shape(), read_as<double>(value.view()), value.dtype()}, expected);
  }
  EXPECT_THAT(refusal_of(constant_node(sparse(int64_tensor("", {2}, {1, 4})))),
              HasSubstr("index 4 lies outside"));
}

TEST(OnnxConstantNode, HoldsOneStringOrAList) {
  const Graph one = import_model(constant_node(text_attribute("value_string", "fir")));
  EXPECT_EQ(first_output(one).shape(), Ints{});
  EXPECT_EQ(one.strings().text(first_output(one).load().elements<uint32_t>()[0]), "fir");
  const Graph list = import_model(constant_node(attribute_header("value_strings", 8).texts(9, {"a", "b"})));
  EXPECT_EQ(first_output(list).shape(), Ints{2});
  EXPECT_EQ(list.strings().text(first_output(list).load().elements<uint32_t>()[1]), "b");
}

TEST(OnnxConstantNode, NeedsExactlyOneValueOfTheRightKind) {
  for (const Messages& attributes :
       {Messages{}, Messages{real_attribute("value_int", 1)},
        Messages{int_attribute("value_int", 1), real_attribute("value_float", 1)}}) {
    EXPECT_THAT(refusal_of({.nodes = {node("Constant", {}, {"y"}, attributes)}}),
                StartsWith("INVALID_MODEL: Constant node \"y\": It needs exactly one attribute"));
  }
}

}  // namespace
}  // namespace firecrest::onnx_test
