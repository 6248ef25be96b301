// The loops of every matrix product and convolution. Its parts supply the type `Sum`, and for a `matrix` of the batch:
//   begin_row(matrix, row)           called once, before `left`, which a thread calls for only that row
//   left(matrix, row, k)             four elements from k on, with zeros past the depth
//   right(matrix, k, column)         four rows from k on, of four columns each; finite past the depth
//   store(matrix, row, column, sums) four sums, of which some may lie past the last column
// k and the column are multiples of four, and all three coordinates are in range.
import { type Dispatch, type Fragment, join } from "../dispatch.js";
import { eachLane, four } from "../wgsl/accessors.js";

export interface ProductSize {
  matrices: number;
  rows: number;
  columns: number;
  depth: number;
}

/** Up to this many rows, reading the weights again for each is cheaper than a tile that is mostly empty. */
const FEW_ROWS = 4;

const TILE = { rows: 32, columns: 64 };
const THREADS = (TILE.rows / 4) * (TILE.columns / 4);

const lines = (line: (index: number) => string) => [0, 1, 2, 3].map(line).join("\n      ");

const TIMES = `
alias Block = array<vec4<Sum>, 4>;
fn times(a: vec4<Sum>, b: Block) -> vec4<Sum> { return a.x * b[0] + a.y * b[1] + a.z * b[2] + a.w * b[3]; }`;

/** Each thread keeps 4x4 sums in registers. It fetches two fours of the left tile and one block of the right. */
const TILED = `${TIMES}
var<workgroup> left_tile: array<array<vec4<Sum>, 8>, 32>;
var<workgroup> right_tile: array<array<vec4<Sum>, 16>, 32>;
fn work(group: u32, thread: u32) {
  let matrix = group / u.tiles_across / u.tiles_down;
  let top = group / u.tiles_across % u.tiles_down * 32;
  let across = thread % 16;
  let down = thread / 16;
  let column = group % u.tiles_across * 64 + across * 4;
  let fetched_row = top + thread / 4;
  begin_row(matrix, fetched_row);
  ${lines((row) => `var sums${row} = vec4<Sum>();`)}
  for (var start = 0u; start < u.depth; start += 32) {
    for (var quad = thread % 4; quad < 8; quad += 4) {
      var a = vec4<Sum>();
      if (fetched_row < u.rows && start + quad * 4 < u.depth) { a = left(matrix, fetched_row, start + quad * 4); }
      left_tile[thread / 4][quad] = a;
    }
    var fetched = Block();
    if (column < u.columns && start + down * 4 < u.depth) { fetched = right(matrix, start + down * 4, column); }
    ${lines((k) => `right_tile[down * 4 + ${k}][across] = fetched[${k}];`)}
    workgroupBarrier();
    for (var quad = 0u; quad < 8; quad++) {
      let b = Block(${four((k) => `right_tile[quad * 4 + ${k}][across]`)});
      ${lines((row) => `sums${row} += times(left_tile[down * 4 + ${row}][quad], b);`)}
    }
    workgroupBarrier();
  }
  let sums = Block(${four((n) => `sums${n}`)});
  let row = top + down * 4;
  ${eachLane("if (column < u.columns && row + lane < u.rows) { store(matrix, row + lane, column, sums[lane]); }")}
}`;

const STRIP_COLUMNS = 16;

/** A workgroup takes a strip of one row, and its threads share out the depth. */
const ROW_BY_ROW = `${TIMES}
var<workgroup> partials: array<vec4<Sum>, ${THREADS}>;
fn work(group: u32, thread: u32) {
  let matrix = group / u.strips / u.rows;
  let row = group / u.strips % u.rows;
  let column = group % u.strips * ${STRIP_COLUMNS} + thread % 4 * 4;
  begin_row(matrix, row);
  var sums = vec4<Sum>();
  for (var k = thread / 4 * 4; k < u.depth && column < u.columns; k += ${THREADS}) {
    sums += times(left(matrix, row, k), right(matrix, k, column));
  }
  partials[thread] = sums;
  workgroupBarrier();
  if (thread >= 4 || column >= u.columns) { return; }
  for (var other = thread + 4; other < ${THREADS}; other += 4) { sums += partials[other]; }
  store(matrix, row, column, sums);
}`;

/**
 * Unless the rows are the same in every run, both loops are compiled at once, so that neither a prompt nor the
 * tokens after it wait for a shader.
 */
export function multiply(size: ProductSize, hasFixedRows: boolean, parts: Fragment): Dispatch[] {
  const { matrices, rows, columns, depth } = size;
  const tilesAcross = Math.ceil(columns / TILE.columns);
  const tilesDown = Math.ceil(rows / TILE.rows);
  const strips = Math.ceil(columns / STRIP_COLUMNS);
  const numbers = { rows, columns, depth, strips, tiles_across: tilesAcross, tiles_down: tilesDown };
  const loop = (code: string, groups: number) => ({
    ...join({ code, numbers }, parts),
    threads: THREADS,
    groups,
  });
  const isFew = rows <= FEW_ROWS;
  const loops = [
    loop(TILED, isFew ? 0 : matrices * tilesDown * tilesAcross),
    loop(ROW_BY_ROW, isFew ? matrices * rows * strips : 0),
  ];
  return hasFixedRows ? [loops[isFew ? 1 : 0]] : loops;
}

/** `fn right`, for an operand whose element at (k, column) is the expression `element`. */
export function rightByElement(element: string): string {
  return `
fn right_element(matrix: u32, k: u32, column: u32) -> Sum { if (k >= u.depth) { return 0; } return ${element}; }
fn right(matrix: u32, k: u32, column: u32) -> Block {
  var block: Block;
  ${eachLane(eachLane("block[n][lane] = right_element(matrix, k + n, min(column + lane, u.columns - 1));"), "n")}
  return block;
}`;
}

/** `fn left`, likewise from the statements that return the element at (row, k). */
export function leftByElement(statements: string): string {
  return `
fn left_element(matrix: u32, row: u32, k: u32) -> Sum { if (k >= u.depth) { return 0; } ${statements} }
fn left(matrix: u32, row: u32, k: u32) -> vec4<Sum> {
  var elements: vec4<Sum>;
  ${eachLane("elements[lane] = left_element(matrix, row, k + lane);")}
  return elements;
}`;
}
