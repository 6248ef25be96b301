// A size is a number, or where it is dynamic an array of what it is in each run.

export const RUNS = [0, 1, 2, 3];

export const isStatic = (size) => typeof size === "number";
export const sizeIn = (run, size) => (isStatic(size) ? size : size[run]);
export const shapeIn = (run, shape) => shape.map((size) => sizeIn(run, size));
export const least = (size) => (isStatic(size) ? size : Math.min(...size));
export const most = (size) => (isStatic(size) ? size : Math.max(...size));
export const axesOf = (shape) => [...shape.keys()];

/** Applies a function of numbers to sizes. */
export function derive(sizes, compute) {
  return sizes.every(isStatic) ? compute(...sizes) : RUNS.map((run) => compute(...shapeIn(run, sizes)));
}

export const product = (sizes) => derive(sizes, (...all) => all.reduce((a, b) => a * b, 1));
export const sum = (sizes) => derive(sizes, (...all) => all.reduce((a, b) => a + b, 0));

const isSameSize = (a, b) => RUNS.every((run) => sizeIn(run, a) === sizeIn(run, b));
export const isSameShape = (a, b) => a.length === b.length && a.every((size, at) => isSameSize(size, b[at]));

export function broadcast(shapes) {
  const rank = Math.max(...shapes.map((shape) => shape.length));
  return Array.from({ length: rank }, (_, axis) => {
    const sizes = shapes.map((shape) => shape.at(axis - rank) ?? 1);
    const widest = derive(sizes, firstBut1);
    return sizes.find((size) => isStatic(size) && isSameSize(size, widest)) ?? widest;
  });
}

const firstBut1 = (...sizes) => sizes.find((size) => size !== 1) ?? 1;

export function broadcastsInto(shape, whole) {
  const fits = (size, axis) =>
    RUNS.every((run) => [1, sizeIn(run, whole.at(axis - shape.length))].includes(sizeIn(run, size)));
  return shape.length <= whole.length && shape.every(fits);
}
