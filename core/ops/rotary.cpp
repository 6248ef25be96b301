#include "core/ops/rotary.h"

#include "core/ops/families.h"
#include "core/ops/head_layout.h"
#include "core/ops/operand_checks.h"

namespace firecrest {
namespace {

/// Where the two operators have their inputs. The sines follow the cosines.
struct Ports {
  size_t cosines;
  size_t ids;

  explicit Ports(const OpDef& def)
      : cosines(def.input_index("cos_cache")), ids(def.input_index("position_ids")) {}
};

void infer_rotary(Inference& in) {
  const Ports ports(in.def());
  const Attributes& attributes = in.attributes();
  const Dims& x = in.shape(0);
  const Dims& table = in.shape(ports.cosines);
  const Dim turned = 2 * table.back();
  const int64_t stated = attributes.integer("rotary_embedding_dim");
  // ONNX Runtime's operator may leave it to the tables to tell the size of a head.
  const bool counts_heads =
      x.size() == 3 && (attributes.flag("num_heads") || stated != 0 || in.def().domain.empty());
  HeadDims dims = head_dims(in, 0, counts_heads ? head_count(attributes, "num_heads") : 1);
  if (x.size() == 3 && !counts_heads) {
    dims.size = turned;
    unify(floor_div(x[2], turned) * turned, x[2], "The whole heads of the input and its last size");
  }
  unify(turned, stated != 0 ? stated : dims.size, "Twice the width of cos_cache and the rotated size");
  if (never_equal(min(turned, dims.size), turned))
    reject(
        {"rotary_embedding_dim is ", stated, ", but a head has only ", dims.size.to_string(), " elements."});
  require_shape("sin_cache", in.shape(ports.cosines + 1), table);
  if (!in.has(ports.ids)) {
    require_shape("cos_cache", table, {dims.batch, dims.tokens, table.back()});
  } else {
    require_shape("cos_cache", table, {table[0], table.back()});
    const Dims& ids = in.shape(ports.ids);
    if (ids.size() == 2) unify(ids[1], dims.tokens, "The lengths of position_ids and of the input");
    require_broadcast_to("position_ids", ids, ids.size() == 2 ? Dims{dims.batch, dims.tokens} : Dims{1});
  }
  in.set_shape(x);
}

void rotate(const KernelCall& call) {
  const RotaryEmbedding job = rotary_embedding_of(call);
  const Rotation& rotation = job.rotation;
  for (size_t item = 0; item < job.batch * job.heads * job.rows; ++item) {
    const size_t sequence = item / job.rows / job.heads;
    const size_t head = item / job.rows % job.heads;
    const size_t row = item % job.rows;
    const float* from = job.from.at(sequence, head, row);
    float* into = job.into.at(sequence, head, row);
    std::copy_n(from, job.size, into);
    for (size_t pair = 0; pair < rotation.pairs; ++pair) {
      const size_t angle = job.position(sequence, row) * rotation.pairs + pair;
      const size_t first = rotation.is_interleaved ? 2 * pair : pair;
      const size_t second = rotation.is_interleaved ? first + 1 : first + rotation.pairs;
      const double x = from[first];
      const double y = from[second];
      into[first] = static_cast<float>(x * rotation.cosines[angle] - y * rotation.sines[angle]);
      into[second] = static_cast<float>(x * rotation.sines[angle] + y * rotation.cosines[angle]);
    }
  }
}

OpDef& describe_rotary(OpDef& op) {
  return op.integer("interleaved", 0)
      .integer("num_heads", 0)
      .integer("rotary_embedding_dim", 0)
      .infer(infer_rotary)
      .reference([](const KernelCall& call) { run_in_float32(call, rotate); });
}

}  // namespace

Rotation rotation_of(const TensorView& cosines, const TensorView& sines, const TensorView& ids,
                     bool is_interleaved) {
  const bool has_id_per_token = ids.rank() == 2;
  return {.cosines = static_cast<const float*>(cosines.data),
          .sines = static_cast<const float*>(sines.data),
          .positions = static_cast<size_t>(element_count(cosines.shape.first(cosines.rank() - 1))),
          .pairs = static_cast<size_t>(cosines.shape.back()),
          .is_interleaved = is_interleaved,
          .ids = static_cast<const int64_t*>(ids.data),
          .has_id_per_token = has_id_per_token,
          .ids_stride = has_id_per_token && ids.shape[0] > 1 ? static_cast<size_t>(ids.shape[1]) : 0};
}

void check_position(const Rotation& rotation, uint64_t position) {
  if (position >= rotation.positions)
    reject({"A token is at position ", position, ", but cos_cache has ", rotation.positions, " rows."});
}

RotaryEmbedding rotary_embedding_of(const KernelCall& call) {
  const Ports ports(call.def);
  const IntSpan shape = call.inputs[0].shape;
  RotaryEmbedding job{};
  job.rotation = rotation_of(call.inputs[ports.cosines], call.inputs[ports.cosines + 1],
                             call.inputs[ports.ids], call.attributes.flag("interleaved"));
  job.batch = shape[0];
  job.rows = shape[shape.size() - 2];
  job.heads = shape.size() == 4 ? shape[1] : call.attributes.integer("num_heads");
  if (job.heads == 0) job.heads = shape[2] / (2 * job.rotation.pairs);
  job.size = shape.size() == 4 ? shape[3] : shape[2] / job.heads;
  job.from = head_rows(call.inputs[0], job.size);
  job.into = head_rows(call.outputs[0], job.size);
  for (size_t token = 0; token < job.batch * job.rows; ++token)
    check_position(job.rotation, job.position(token / job.rows, token % job.rows));
  return job;
}

void define_rotary(OpDefs& ops) {
  constexpr std::string_view description =
      "Turns pairs of each head's elements by the angles of their position.";
  describe_rotary(ops.emplace_back("RotaryEmbedding", description))
      .since(23)
      .input("X", head_dtypes)
      .rank(3, 4)
      .input("cos_cache", Like{"X"})
      .rank(2, 3)
      .input("sin_cache", Like{"X"})
      .input("position_ids", DType::int64)
      .optional()
      .rank(2)
      .output("Y", Like{"X"});

  describe_rotary(ops.emplace_back("com.microsoft.RotaryEmbedding", description))
      .input("input", head_dtypes)
      .rank(3, 4)
      .input("position_ids", DType::int64)
      .rank(0, 2)
      .input("cos_cache", Like{"input"})
      .rank(2)
      .input("sin_cache", Like{"input"})
      .output("output", Like{"input"})
      // Neither changes what ONNX Runtime computes.
      .integer("is_packed_batching", 0)
      .real("scale", 1);
}

}  // namespace firecrest
