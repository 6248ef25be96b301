#include "core/onnx/shortened_scan.h"

namespace firecrest::onnx {

ShortenedScan::ShortenedScan(Draft& scan) {
  Variable& length = *scan.inputs.back();
  scan.inputs.pop_back();
  const int64_t scanned = scan.take_integer("num_scan_inputs").value_or(0);
  if (scanned < 1 || scanned > std::ssize(scan.inputs))
    scan.reject({"num_scan_inputs must be from 1 to ", scan.inputs.size(), "; got ", scanned, "."});
  scan.attributes.set("num_scan_inputs", scanned);
  state_count_ = scan.inputs.size() - scanned;

  Builder b = scan.builder();
  Variable& steps = b.size_of(*scan.inputs.back(), 0);
  Variable& taken = b.reshape(length, {1});
  skipped_steps_ = &b.add("Sub", {&steps, &taken});
  // Unlike Slice, Split rejects a length that is out of range.
  Variable& parts = b.concat({&taken, skipped_steps_}, 0);
  for (Variable*& input : std::span(scan.inputs).subspan(state_count_))
    input = b.add_with_outputs("Split", {input, &parts}, {}, {true, true})[0];
}

void ShortenedScan::pad_outputs(Draft& scan) const {
  Builder b = scan.builder();
  Variable& pads = b.concat({&b.ints({0}), skipped_steps_}, 0);
  for (Variable*& output : std::span(*scan.results).subspan(state_count_))
    output = &b.add("Pad", {output, &pads, nullptr, &b.ints({0})});
}

}  // namespace firecrest::onnx
