// Places a graph from top to bottom. dagre's time grows steeply with a graph's depth and the length of its
// edges, and it recurses along each path. So it gets a large graph in bands, and without the longest edges.

/** @import { Edge } from "./outline.js" */
/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {{ width: number, height: number }} Size
 * @typedef {Point & Size} Box Its point is the centre.
 * @typedef {Size & { boxes: Box[], routes: (Point[] | undefined)[] }} Layout A route holds the points that an
 *   edge passes between its ends. An edge has none if it was not led around the boxes.
 */

/** A band has from this many nodes to three times as many, where the graph's levels allow. */
const BAND_NODES = 60;
const MAX_ROUTED_LEVELS = 40;
const GAP = 28;

/**
 * @param {typeof import("@dagrejs/dagre")} dagre
 * @param {Size[]} sizes Of the nodes, producers first.
 * @param {Edge[]} edges
 * @returns {Layout}
 */
export function layOut(dagre, sizes, edges) {
  const levels = levelsOf(sizes.length, edges);
  const routed = edges
    .map(([from, to], index) => ({ from, to, index }))
    .filter(({ from, to }) => levels[to] - levels[from] <= MAX_ROUTED_LEVELS);
  const boxes = sizes.map((size) => ({ ...size, x: 0, y: 0 }));
  /** @type {Layout["routes"]} */
  const routes = edges.map(() => undefined);
  let top = 0;

  for (const { nodes, firstLevel } of bandsOf(levels, routed)) {
    const own = routed.filter(({ from, to }) => nodes.has(to) && levels[from] >= firstLevel - 1);
    // Points in place of the row above, so that the edges from there are routed too.
    const standIns = new Map(own.filter(({ from }) => !nodes.has(from)).map(({ from }) => [from, { x: 0 }]));
    const graph = new dagre.Graph().setGraph({ ranksep: GAP, nodesep: 20, edgesep: 12 });
    for (const [node, point] of standIns) graph.setNode(`${node}`, point);
    for (const node of nodes) graph.setNode(`${node}`, boxes[node]);
    for (const { from, to } of own) {
      graph.setEdge(`${from}`, `${to}`, { minlen: standIns.has(from) ? levels[to] - levels[from] : 1 });
    }
    dagre.layout(graph);

    for (const { from, to, index } of own) routes[index] = graph.edge(`${from}`, `${to}`).points.slice(1, -1);
    const drift = [...standIns].reduce((sum, [node, { x }]) => sum + (boxes[node].x - x) / standIns.size, 0);
    if (standIns.size === 0) top += GAP;
    const placed = [
      ...[...nodes].map((node) => boxes[node]),
      ...own.flatMap(({ index }) => routes[index] ?? []),
    ];
    for (const point of placed) {
      point.x += drift;
      point.y += top;
    }
    top += graph.graph().height;
  }
  const width = fitAcross([...boxes, ...routes.flatMap((route) => route ?? [])]);
  return { boxes, routes, width, height: top + GAP };
}

/**
 * Each node's row: just below its producers, or just above its users if that shortens its edges.
 * @param {number} count
 * @param {Edge[]} edges
 */
function levelsOf(count, edges) {
  const nodes = Array.from({ length: count }, () => ({ producers: 0, users: /** @type {number[]} */ ([]) }));
  for (const [from, to] of edges) {
    nodes[from].users.push(to);
    nodes[to].producers++;
  }
  const levels = nodes.map(() => 0);
  for (const [node, { users }] of nodes.entries()) {
    for (const user of users) levels[user] = Math.max(levels[user], levels[node] + 1);
  }
  for (let node = count - 1; node >= 0; node--) {
    const { producers, users } = nodes[node];
    if (users.length < Math.max(producers, 1)) continue;
    levels[node] = users.reduce((first, user) => Math.min(first, levels[user]), Infinity) - 1;
  }
  return levels;
}

/**
 * Groups whole levels, and ends each group where the fewest edges would skip into the next.
 * @param {number[]} levels
 * @param {{ from: number, to: number }[]} edges
 */
function bandsOf(levels, edges) {
  const depth = levels.reduce((deepest, level) => Math.max(deepest, level + 1), 0);
  const rows = Array.from({ length: depth }, () => ({ nodes: /** @type {number[]} */ ([]), skipping: 0 }));
  for (const [node, level] of levels.entries()) rows[level].nodes.push(node);
  for (const { from, to } of edges)
    for (const row of rows.slice(levels[from] + 1, levels[to])) row.skipping++;

  const bands = [];
  while (rows.length > 0) {
    let [last, count] = [0, 0];
    for (const [index, { nodes, skipping }] of rows.entries()) {
      if (count < BAND_NODES || skipping <= rows[last].skipping) last = index;
      count += nodes.length;
      if (count >= 3 * BAND_NODES) break;
    }
    const firstLevel = depth - rows.length;
    bands.push({ firstLevel, nodes: new Set(rows.splice(0, last + 1).flatMap(({ nodes }) => nodes)) });
  }
  return bands;
}

/**
 * Moves everything to start at the left margin, and tells the width that it needs.
 * @param {(Point & Partial<Size>)[]} items
 */
function fitAcross(items) {
  const left = items.reduce((least, { x, width = 0 }) => Math.min(least, x - width / 2), Infinity);
  for (const item of items) item.x += GAP - left;
  return items.reduce((most, { x, width = 0 }) => Math.max(most, x + width / 2), 0) + GAP;
}
