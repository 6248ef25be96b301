// Calling a custom operator's shape function, also while sizes are still names.
import { describeList } from "../describe.js";
import { checkSynchronous, isCount } from "./arguments.js";
import type { PackedAttribute } from "./core_calls.js";
import type { CheckedDefinition, ShapeInput } from "./definition.js";
import { unpackAttributes } from "./packing.js";
import type { Size } from "./types.js";

export interface ShapeCall {
  inputs: (ShapeInput | null)[];
  attributes: PackedAttribute[];
}

/** By the position of a name among all: a size for it. Most are multiples of whatever a function may insist on. */
const PROBES = [
  () => 1,
  () => 48,
  () => 720_720,
  (position: number) => 24 * (position + 2),
  (position: number) => 720_720 - 24 * position,
];

/** Null is a size that is unknown. */
export function inferShapes(definition: CheckedDefinition, call: ShapeCall): (Size | null)[][] {
  const attributes = unpackAttributes(call.attributes) as never;
  const shapesWith = (sizeOf: (size: Size) => Size): unknown[][] => {
    const inputs = call.inputs.map((input) =>
      input ? { ...input, shape: input.shape.map(sizeOf) } : undefined,
    );
    const shapes: unknown = checkSynchronous(definition.shape(inputs as ShapeInput[], attributes));
    const count = definition.outputs.length;
    if (!Array.isArray(shapes) || shapes.length !== count || !Array.from(shapes).every(Array.isArray))
      throw new Error(`It returned ${describeList(shapes)}, not an array of ${count} shapes.`);
    return shapes.map((sizes) => Array.from(sizes));
  };
  const asGiven = () => shapesWith((size) => size);

  const ports = definition.inputs;
  if (
    call.inputs.some((input, index) => input && !input.values && (ports[index] ?? ports.at(-1))?.decidesShape)
  )
    return asGiven().map((sizes) => sizes.map(() => null));
  const names = [...new Set(call.inputs.flatMap((input) => input?.shape ?? []))].filter(
    (size) => !isCount(size),
  );
  return names.length === 0 ? asGiven().map(checkSizes) : confirmedShapes(shapesWith, names);
}

function checkSizes(sizes: unknown[]): number[] {
  if (sizes.every(isCount)) return sizes;
  throw new Error(`It returned the shape ${describeList(sizes)}, but sizes are whole numbers from 0 up.`);
}

/**
 * JavaScript makes numbers of names without a word, as in `size >> 1`, and the passes would fold such a number.
 * So a size stands only if trials with numbers bear it out.
 */
function confirmedShapes(
  shapesWith: (sizeOf: (size: Size) => Size) => unknown[][],
  names: Size[],
): (Size | null)[][] {
  const trials = PROBES.flatMap((probe) => {
    const sizeOf = (size: Size) => (names.includes(size) ? probe(names.indexOf(size)) : size);
    try {
      return { sizeOf, shapes: shapesWith(sizeOf) };
    } catch {
      return [];
    }
  });
  let claimed: unknown[][];
  try {
    claimed = shapesWith((size) => size);
  } catch (error) {
    // It has only failed to compare names.
    if (!trials[0]) throw error;
    claimed = trials[0].shapes;
  }
  const holds = (size: unknown, output: number, axis: number) =>
    (isCount(size) || names.includes(size as Size)) &&
    trials.length > 1 &&
    trials.every(({ sizeOf, shapes }) => shapes[output]?.[axis] === sizeOf(size as Size));
  return claimed.map((sizes, output) =>
    sizes.map((size, axis) => (holds(size, output, axis) ? (size as Size) : null)),
  );
}
