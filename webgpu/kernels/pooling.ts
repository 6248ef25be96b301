import { countOf } from "../shapes.js";
import { valueType } from "../wgsl/accessors.js";
import type { Kernel, KernelMaker, Node } from "./kernel.js";
import { map } from "./map.js";
import { eachTap, hasFewAxes, imagesOf, windowOf } from "./window.js";

/** `take` has the `source` of each tap, and `value`, which is there only if it `is_on_image`. */
function pool(node: Node, start: string, take: string, result: string): Kernel {
  const body = `let image = i / y_strides(0);
  let channel = i / y_strides(1) % u.channels;
  let at = unravel(i / y_strides(2) % u.positions, u.y_image[0]);
  ${start}
  ${eachTap(
    "u.kernel[0]",
    `let source = under_tap(at, tap);
        let is_on_image = is_within(source, u.x_image[0]);
        let value = x(select(0, x_index(image, channel, source), is_on_image));
        ${take}`,
  )}
  return ${result};`;
  return {
    dispatches(call) {
      const [y] = call.outputs;
      const { channels, image } = imagesOf(y.shape, node);
      return [
        map(y, body, windowOf(call, node), {
          reads: { x: call.inputs[0] },
          numbers: { channels, positions: countOf(image) },
        }),
      ];
    },
  };
}

const LOWEST: Record<string, string | undefined> = {
  float32: "float_minus_infinity()",
  int8: "-128",
  uint8: "0",
};

const maxPool: KernelMaker = (node) => {
  const { dtype } = node.inputs[0];
  if (!LOWEST[dtype] || node.outputs[1] || !hasFewAxes(node)) return undefined;
  const take = `if (is_on_image) { best = ${dtype === "float32" ? "float_larger" : "max"}(best, value); }`;
  return pool(node, `var best: ${valueType(dtype)} = ${LOWEST[dtype]};`, take, "best");
};

const averagePool: KernelMaker = (node) => {
  if (node.inputs[0].dtype !== "float32" || !hasFewAxes(node)) return undefined;
  const counts = node.attributes.count_include_pad
    ? "is_within(source + u.pad_before[0].xyz, u.pad_before[0] + u.x_image[0] + u.pad_after[0])"
    : "is_on_image";
  const take = `sum += select(0, value, is_on_image); count += f32(${counts});`;
  return pool(
    node,
    "var sum = 0f; var count = 0f;",
    take,
    "select(float_divide(sum, count), float_nan(), count == 0)",
  );
};

export const POOLING_KERNELS = {
  MaxPool: maxPool,
  MaxPoolNhwc: maxPool,
  AveragePool: averagePool,
  AveragePoolNhwc: averagePool,
};
