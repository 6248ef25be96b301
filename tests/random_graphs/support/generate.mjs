// Grows a graph from a seed. A motif is a few operators: `accepts` says which values it can start from, and `build`
// adds it and returns its result.
import { Builder, isOrdinary } from "./builder.mjs";
import { pruned } from "./graphs.mjs";
import { ATTENTION_MOTIFS } from "./motifs/attention.mjs";
import { CONTROL_FLOW_MOTIFS } from "./motifs/control_flow.mjs";
import { ELEMENTWISE_MOTIFS } from "./motifs/elementwise.mjs";
import { LAYER_MOTIFS } from "./motifs/layers.mjs";
import { MOVEMENT_MOTIFS } from "./motifs/movement.mjs";
import { REDUCTION_MOTIFS } from "./motifs/reductions.mjs";
import { RUNS } from "./sizes.mjs";

const MOTIFS = [
  ...ATTENTION_MOTIFS,
  ...CONTROL_FLOW_MOTIFS,
  ...ELEMENTWISE_MOTIFS,
  ...LAYER_MOTIFS,
  ...MOVEMENT_MOTIFS,
  ...REDUCTION_MOTIFS,
];

/** How often a value inside a motif is read elsewhere or is an output, so that no fusion may swallow it. */
const ESCAPES = 0.03;

function firstInput(g) {
  const side = () => g.size(g.isLarge ? 26 : 8, { mayBeEmpty: false });
  const anyShape = () => Array.from({ length: g.int(0, 4) }, () => g.size(g.isLarge ? 15 : 5));
  const kinds = [
    { weight: 4, make: () => g.input([g.size(2), g.channels(), side(), side()]) },
    { weight: 3, make: () => g.input([g.size(2), g.size(g.isLarge ? 70 : 9), g.channels()]) },
    { weight: 1, make: () => g.input([g.size(g.isLarge ? 900 : 14), g.channels()]) },
    { weight: 1, make: () => g.input(anyShape()) },
    {
      weight: 1.5,
      make: () => g.input(anyShape(), g.pick(["int32", "int64", "int64", "bool", "uint8", "int8"])),
    },
  ];
  return g.pickByWeight(kinds).make();
}

function grow(g, x) {
  const first = g.nodes.length;
  const result = g.pickByWeight(MOTIFS.filter(({ accepts }) => accepts(x, g))).build(g, x, grow);
  for (const value of g.nodes.slice(first).flatMap(({ outputs }) => outputs)) {
    if (g.chance(ESCAPES)) g.share(value);
  }
  return g.share(result);
}

export function randomGraph(seed) {
  const g = new Builder(seed);
  let last = firstInput(g);
  g.pool.push(last);
  const results = [];
  for (let motifs = g.int(2, 7); motifs > 0; motifs--) {
    last = grow(g, isOrdinary(last) && g.chance(0.7) ? last : g.pick(g.pool));
    results.push(last);
  }
  const read = new Set(g.nodes.flatMap(({ inputs }) => inputs));
  const outputs = new Set([
    ...results.filter((value) => !read.has(value)),
    ...g.pool.filter(() => g.chance(0.15)),
    ...g.nodes.flatMap((node) => node.outputs).filter(() => g.chance(ESCAPES)),
    last,
  ]);
  return pruned({ nodes: g.nodes, outputs: [...outputs], runs: RUNS, cuts: new Map() });
}
