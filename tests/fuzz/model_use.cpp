#include "tests/fuzz/model_use.h"

#include <numeric>

#include "core/base/convert.h"
#include "core/cpu/cpu_backend.h"
#include "core/format/checksum.h"
#include "core/format/model_file.h"
#include "core/passes/pipeline.h"
#include "core/passes/quantize_weights.h"
#include "core/runtime/session.h"
#include "tests/fuzz/dice.h"
#include "tests/fuzz/refusal.h"
#include "tests/support/memory_files.h"

namespace firecrest::fuzz {
namespace {

/// A Loop need not end, and is abandoned as an abort would.
constexpr int most_steps = 200;

std::unique_ptr<Backend> make_backend() {
#ifdef __EMSCRIPTEN__
  return make_cpu_backend(1);
#else
  return nullptr;
#endif
}

/// Tame feeds get a run to its end. Wild ones have any size, index or NaN.
class Feeder {
 public:
  Feeder(Session& session, Dice& dice, bool is_wild) : session_(session), dice_(dice), is_wild_(is_wild) {}

  void feed(size_t input) {
    const ValueType& type = session_.inputs()[input].type;
    if (type.is_tensor()) {
      const Tensor tensor = new_tensor(type.dtype, shape_for(type));
      std::ranges::copy(tensor.view().bytes(),
                        session_.feed(input, type.dtype, tensor.shape()).bytes().begin());
      return;
    }
    Container container;
    for (size_t left = type.is_sequence ? size_ : 1; left > 0; --left) {
      const Ints shape = type.has_keys() ? Ints{size_} : shape_for(type);
      container.items.push_back(new_tensor(type.dtype, shape));
      if (type.has_keys()) container.keys.push_back(new_tensor(type.key_dtype, shape));
    }
    session_.feed_container(input, std::move(container));
  }

 private:
  Ints shape_for(const ValueType& type) {
    if (!type.shape) return Ints(is_wild_ ? dice_.below(6) : 2, size_);
    Ints shape;
    for (const Dim dim : *type.shape)
      shape.push_back(dim.estimate(is_wild_ && dice_.one_in(4) ? dice_.between(0, 9) : size_));
    return shape;
  }

  Tensor new_tensor(DType dtype, const Ints& shape) {
    Tensor tensor(dtype, shape);
    const TensorView view = tensor.view();
    if (dtype == DType::string) {
      for (uint32_t& handle : view.elements<uint32_t>())
        handle = session_.strings().intern(concat({new_integer()}));
    } else if (dtype == DType::float32) {
      for (float& value : view.elements<float>())
        value = is_wild_ ? dice_.telling_real() : static_cast<float>(new_integer());
    } else if (dtypes::indices.contains(dtype)) {
      Ints values(view.count());
      std::ranges::generate(values, [&] { return new_integer(); });
      return make_tensor(dtype, shape, values);
    } else {
      std::ranges::generate(view.bytes(), [&] { return static_cast<std::byte>(new_integer()); });
      normalize_bools(view);
    }
    return tensor;
  }

  int64_t new_integer() { return is_wild_ ? dice_.telling_integer() : dice_.between(0, 1); }

  Session& session_;
  Dice& dice_;
  bool is_wild_;
  int64_t size_ = is_wild_ ? dice_.between(0, 5) : 2;
};

/// As the caller would, so that a sanitiser sees a result that is larger than its storage.
void read_result(const TensorView& result, const StringTable& strings) {
  format::checksum(result.bytes());
  if (result.dtype != DType::string) return;
  for (const uint32_t handle : result.elements<uint32_t>()) {
    if (handle >= strings.size()) fail(ErrorCode::internal, {"A result holds a handle of no string."});
  }
}

void run_once(Session& session, Dice& dice, bool is_wild) {
  std::vector<size_t> outputs(session.outputs().size());
  std::iota(outputs.begin(), outputs.end(), 0);
  if (is_wild && outputs.size() > 1 && dice.one_in(2)) outputs = {dice.pick(outputs)};
  session.begin(outputs);
  Feeder feeder(session, dice, is_wild);
  for (size_t input = 0; input < session.inputs().size(); ++input) feeder.feed(input);
  for (int steps = 0; !session.advance(0); ++steps) {
    if (steps == most_steps) return;
  }
  for (const size_t output : outputs) {
    if (session.outputs()[output].type.is_tensor()) {
      read_result(session.output(output), session.strings());
    } else {
      for (const Tensor& item : session.output_container(output).items)
        read_result(item.view(), session.strings());
    }
  }
}

void load_and_run(Graph graph, bool optimize, Dice& dice) {
  unless_refused([&] {
    std::unique_ptr<Backend> backend = make_backend();
    // Natively no backend asks for these rewrites, but the reference can run what they make.
    if (!backend && optimize && dice.one_in(2)) {
      optimize_graph(graph);
      tune_graph(graph, true);
    }
    Session session(std::move(graph), std::move(backend), optimize);
    session.stats();
    for (const bool is_wild : {false, true, true}) unless_refused([&] { run_once(session, dice, is_wild); });
  });
}

void convert_and_run(Graph graph, Dice& dice) {
  RewriteCount count;
  optimize_graph(graph, {}, count);
  if (dice.one_in(3)) {
    quantize_weights(graph, {.scheme = static_cast<QuantizationScheme>(dice.below(3))});
    optimize_graph(graph, {}, count);
  }
  const SaveOptions options{.float16_weights = dice.one_in(3)};
  const std::string saved = test::saved_in_one_file(dice.one_in(2) ? save_crest : save_onnx, graph, options);
  load_and_run(ModelFile(test::source_of(saved)).import(), false, dice);
}

}  // namespace

void use_model(std::string_view file) {
  Dice dice(static_cast<uint32_t>(format::checksum(std::as_bytes(std::span(file)))));
  const ModelFile model(test::source_of(file));
  model.external_locations();
  load_and_run(model.import(), false, dice);
  load_and_run(model.import(), true, dice);
  convert_and_run(model.import(), dice);
}

}  // namespace firecrest::fuzz
