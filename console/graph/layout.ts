import { Graph, layout, type Point } from "@dagrejs/dagre";

export const BOX = { width: 184, height: 54 };
/** Leading a line around boxes costs as much as a box for each row that it passes. */
const MAX_ROWS_PASSED = 1000;

/** Boxes are known by their index. */
export type Ends = [from: number, to: number];

export interface Placed {
  /** The top left corner of each box. */
  corners: Point[];
  /** For each line, in the order given: the points that lead it around the boxes. The middle one bears its label. */
  bends: Point[][];
}

/** From top to bottom. The lines must form no cycle. */
export function place(boxes: number, lines: Ends[]): Placed {
  const ids = Array.from({ length: boxes }, (_, index) => String(index));
  const graph = new Graph().setGraph({ nodesep: 20, edgesep: 30, ranksep: 52, ranker: "tight-tree" });
  for (const id of ids) graph.setNode(id, { ...BOX });
  for (const [from, to] of affordable(lines)) graph.setEdge(String(from), String(to), {});
  layout(graph);
  // The library puts later boxes on the left.
  const { width = 0 } = graph.graph();
  const mirror = ({ x, y }: Point): Point => ({ x: width - x, y });
  return {
    corners: ids
      .map((id) => mirror(graph.node(id)))
      .map(({ x, y }) => ({ x: x - BOX.width / 2, y: y - BOX.height / 2 })),
    bends: lines.map(([from, to]) => graph.edge(String(from), String(to))?.points.slice(1, -1).map(mirror) ?? []),
  };
}

/** The shortest lines, which are enough to put every box below its parents. */
function affordable(lines: Ends[]): Ends[] {
  const parents = new Map<number, number[]>();
  for (const [from, to] of lines) parents.get(to)?.push(from) ?? parents.set(to, [from]);
  const rows = new Map<number, number>();
  function rowOf(id: number): number {
    if (!rows.has(id)) rows.set(id, Math.max(-1, ...(parents.get(id) ?? []).map(rowOf)) + 1);
    return rows.get(id) as number;
  }
  const passed = ([from, to]: Ends): number => rowOf(to) - rowOf(from) - 1;
  let left = MAX_ROWS_PASSED;
  return lines
    .toSorted((a, b) => passed(a) - passed(b))
    .filter((line) => {
      left -= passed(line);
      return left >= 0;
    });
}
