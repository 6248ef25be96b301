// A laid-out graph as SVG.
import { svg } from "../common/dom.js";

/** @import { Layout, Point } from "./layout.js" */
/** @import { Node, Outline } from "./outline.js" */

const MAX_CHARACTERS = 30;

/** The first that matches an operator's type gives its colour. */
const FAMILIES = Object.entries({
  product: /Conv|Gemm|MatMul|Attention|Einsum|LSTM|GRU|RNN|Linear(?!$)|^Linear/,
  summary: /Norm|Softmax|Pool|Reduce|Arg(Max|Min)|TopK/,
  movement: /Reshape|Transpose|Flatten|queeze|Concat|Split|Slice|Gather|Scatter|Expand|Pad|Tile|Shape|Cast/,
});

/** @param {string} text */
const shorten = (text) => (text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS - 1)}…` : text);

/** @param {Node} node */
function labelsOf({ kind, type, name, shape }) {
  return [shorten(kind === "operator" ? type.slice(type.lastIndexOf(".") + 1) : name), shorten(shape)];
}

/**
 * The labels are in a monospaced font, so their lengths tell their widths.
 * @param {Node} node
 */
export function sizeOf(node) {
  const [title, shape] = labelsOf(node);
  return { width: Math.ceil(Math.max(title.length * 7.9, shape.length * 6.1)) + 24, height: shape ? 42 : 30 };
}

/**
 * @param {Outline} outline
 * @param {Layout} layout
 */
export function draw(outline, { boxes, routes, width, height }) {
  const edges = outline.edges.map(([from, to], index) => {
    const start = { x: boxes[from].x, y: boxes[from].y + boxes[from].height / 2 };
    const end = { x: boxes[to].x, y: boxes[to].y - boxes[to].height / 2 };
    const route = routes[index];
    // The middle of an edge to the next row would only put a kink in it.
    const points = [start, ...(route && route.length > 1 ? route.slice(1, -1) : []), end];
    const whole = curveThrough(points);
    // Drawn whole, the edges that have no route would bury the nodes that they cross.
    const resting = route ? whole : stubsOf(start, end);
    return {
      from,
      to,
      whole,
      resting,
      path: svg("path", { class: route ? "edge" : "edge far", d: resting }),
    };
  });
  const nodes = outline.nodes.map((node, position) => {
    const { x, y, ...size } = boxes[position];
    const [title, shape] = labelsOf(node);
    const family = FAMILIES.find(([, pattern]) => pattern.test(node.type))?.[0] ?? "";
    return svg(
      "g",
      {
        id: `node-${position}`,
        class: `node ${node.kind} ${family}`,
        role: "option",
        "aria-label": `${node.type} ${node.name}`,
        transform: `translate(${x} ${y})`,
      },
      svg("rect", { x: -size.width / 2, y: -size.height / 2, width: size.width, height: size.height }),
      svg("text", { y: shape ? -2 : 4 }, title),
      svg("text", { y: 13, class: "shape" }, shape),
    );
  });
  const picture = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "presentation" });
  for (const element of [...edges.map(({ path }) => path), ...nodes]) picture.append(element);

  /** @param {number | undefined} position The node whose edges stand out. */
  function highlightEdges(position) {
    for (const { from, to, whole, resting, path } of edges) {
      const isAttached = from === position || to === position;
      if (isAttached === path.classList.contains("attached")) continue;
      path.classList.toggle("attached", isAttached);
      path.setAttribute("d", isAttached ? whole : resting);
    }
  }
  return { picture, nodes, highlightEdges };
}

/**
 * @param {Point} start
 * @param {Point} end
 */
function stubsOf(start, end) {
  return `M${start.x + 10} ${start.y}q0 12 28 12M${end.x + 10} ${end.y}q0 -12 28 -12`;
}

/**
 * It passes each point straight downwards.
 * @param {Point[]} points
 */
function curveThrough(points) {
  const segments = points.map(({ x, y }, index) => {
    const previous = points[index - 1];
    if (!previous) return `M${x} ${y}`;
    const middle = (previous.y + y) / 2;
    return `C${previous.x} ${middle} ${x} ${middle} ${x} ${y}`;
  });
  return segments.join("");
}
