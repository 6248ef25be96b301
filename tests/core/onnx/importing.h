#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "core/base/convert.h"
#include "core/base/error.h"
#include "core/onnx/import.h"
#include "core/runtime/session.h"
#include "tests/core/onnx/model_writer.h"
#include "tests/support/fuzz_seeds.h"
#include "tests/support/memory_files.h"

namespace firecrest::onnx_test {

using test::source_of;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

inline Graph import_model(const Model& model, const ExternalData& external_data = {}) {
  const std::string file = model.file().bytes;
  test::keep_as_seed(file);
  return OnnxFile(source_of(file)).import(external_data);
}

/// "CODE: message", or "imported" where there is no error.
inline std::string refusal_of_bytes(std::string_view bytes, const ExternalData& external_data = {}) {
  try {
    OnnxFile(source_of(bytes)).import(external_data);
    return "imported";
  } catch (const Error& error) {
    return concat({code_name(error.code()), ": ", error.what()});
  }
}

inline std::string refusal_of(const Model& model, const ExternalData& external_data = {}) {
  return refusal_of_bytes(model.file().bytes, external_data);
}

inline Floats counting_from(float first, size_t count) {
  Floats values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

struct Values {
  Ints shape;
  std::vector<double> elements;
  DType dtype = DType::float32;
};

/// Runs the model unoptimised, on the reference kernels.
inline std::vector<Values> run_model(const Model& model, const std::vector<Values>& feeds) {
  Session session(import_model(model), nullptr, false);
  std::vector<size_t> wanted(session.outputs().size());
  std::iota(wanted.begin(), wanted.end(), 0);
  session.begin(wanted);
  for (size_t index = 0; index < feeds.size(); ++index) {
    write_from(feeds[index].elements, session.feed(index, feeds[index].dtype, feeds[index].shape));
  }
  while (!session.advance(1000)) {
  }
  std::vector<Values> results;
  for (const size_t index : wanted) {
    const TensorView output = session.output(index);
    results.push_back(
        {Ints(output.shape.begin(), output.shape.end()), read_as<double>(output), output.dtype});
  }
  return results;
}

inline void expect_values(const Values& actual, const Values& expected) {
  EXPECT_EQ(dtype_name(actual.dtype), dtype_name(expected.dtype));
  EXPECT_EQ(actual.shape, expected.shape);
  EXPECT_THAT(actual.elements, ::testing::Pointwise(::testing::DoubleNear(1e-5), expected.elements));
}

}  // namespace firecrest::onnx_test
