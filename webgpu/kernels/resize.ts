// Resize, as one pass for each axis that changes, with the taps that the core has worked out.
import type { Dispatch } from "../dispatch.js";
import { splitAt, stridesOf } from "../shapes.js";
import { asBits } from "../wgsl/accessors.js";
import { bitsOfFloat } from "../wgsl/assemble.js";
import { type KernelMaker, listOf, numberOf } from "./kernel.js";
import { map } from "./map.js";
import { stridedCopy } from "./movement.js";

const FIND_TAPS = `let at = u.first_bound + i / u.inner % u.resized;
  let line = i / u.inner / u.resized * u.length * u.inner + i % u.inner;`;

const PICK = `${FIND_TAPS}
  return x(line + taps(u.sources + taps(at)) * u.inner);`;

const INTERPOLATE = `${FIND_TAPS}
  if (taps(at) == taps(at + 1)) { return u.outside; }
  var sum = 0f;
  for (var tap = taps(at); tap < taps(at + 1); tap++) {
    sum += x(line + taps(u.sources + tap) * u.inner) * bitcast<f32>(taps(u.weights + tap));
  }
  return sum;`;

const resize: KernelMaker = ({ inputs: [{ dtype }], attributes }) => {
  const onlyPicks =
    attributes.mode === "nearest" && attributes.coordinate_transformation_mode !== "tf_crop_and_resize";
  if (dtype !== "float32" && !onlyPicks) return undefined;
  return {
    dispatches({ inputs: [input], outputs: [output], geometry, scratch, table }) {
      const [axes, bounds, sources, weights] = ["axes", "bounds", "sources", "weights"].map((name) =>
        listOf(geometry, name),
      );
      if (axes.length === 0) return [stridedCopy(input, output, input.shape, stridesOf(input.shape))];
      const taps = table(Uint32Array.from(bounds.concat(sources, weights.map(bitsOfFloat))));
      const starts = { sources: bounds.length, weights: bounds.length + sources.length };
      const reals = { outside: numberOf(attributes, "extrapolation_value") };
      const passes: Dispatch[] = [];
      let x = input;
      let firstBound = 0;
      for (const [pass, axis] of axes.entries()) {
        const resized = output.shape[axis];
        const y = pass + 1 === axes.length ? output : scratch(pass % 2, dtype, x.shape.with(axis, resized));
        const numbers = { ...splitAt(x.shape, axis), ...starts, resized, first_bound: firstBound };
        passes.push(
          onlyPicks
            ? map(asBits(y), PICK, { reads: { x: asBits(x), taps }, numbers })
            : map(y, INTERPOLATE, { reads: { x, taps }, numbers, reals }),
        );
        x = y;
        firstBound += resized;
      }
      return passes;
    },
  };
};

export const RESIZE_KERNELS = { Resize: resize };
