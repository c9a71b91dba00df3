import "@xyflow/react/style.css";
import "./graph.css";
import { useComputedColorScheme } from "@mantine/core";
import { useCallbackRef, useViewportSize } from "@mantine/hooks";
import { Background, Controls, MarkerType, MiniMap, ReactFlow, type ReactFlowInstance } from "@xyflow/react";
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { t } from "../words/language.js";
import { BOX, type Ends, place } from "./layout.js";
import { type Box, type BoxNode, BoxShape, type Line, type LineEdge, LineShape } from "./shapes.js";
import { extentOf, isInView, viewOn } from "./view.js";

const NODE_TYPES = { box: BoxShape };
const EDGE_TYPES = { line: LineShape };
const MOVES: Record<string, number> = { Enter: 0, " ": 0, ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };
const KEYS = t("The arrow keys go from step to step.", "用方向键在步骤之间移动。");
const WORDS = {
  "node.a11yDescription.default": KEYS,
  "node.a11yDescription.keyboardDisabled": KEYS,
  "controls.ariaLabel": t("Zoom", "缩放"),
  "controls.zoomIn.ariaLabel": t("Zoom in", "放大"),
  "controls.zoomOut.ariaLabel": t("Zoom out", "缩小"),
  "controls.fitView.ariaLabel": t("Show all steps", "显示全部步骤"),
  "minimap.ariaLabel": t("Map of all steps", "全部步骤的缩略图"),
};

interface CanvasProps {
  boxes: Box[];
  lines: Line[];
  /** It is kept in view. */
  selected: string | undefined;
  onSelect(id: string): void;
  /** Lets a line be dragged from one box to another. */
  onConnect?(from: string, to: string): void;
}

export default function Canvas({ boxes, lines, selected, onSelect, onConnect }: CanvasProps): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const [flow, setFlow] = useState<ReactFlowInstance<BoxNode, LineEdge>>();
  // A change of colour, name or wording moves nothing.
  const indexes = new Map(boxes.map(({ id }, index) => [id, index]));
  const shape = JSON.stringify([boxes.length, lines.map(({ from, to }) => [indexes.get(from), indexes.get(to)])]);
  const placed = useMemo(() => place(...(JSON.parse(shape) as [number, Ends[]])), [shape]);
  const corners = new Map(placed.corners.map((corner, index) => [boxes[index]?.id ?? "", corner]));
  const order = [...corners].sort(([, a], [, b]) => a.y - b.y || a.x - b.x).map(([id]) => id);
  const current = selected !== undefined && corners.has(selected) ? selected : order[0];
  const { width, height } = extentOf(placed.corners);
  const windowWidth = useViewportSize().width;
  const mapped = boxes.length > 15 && windowWidth > 600;

  const show = useEffectEvent((afresh: boolean) => {
    const corner = corners.get(current ?? "");
    if (!flow || !frame.current || !corner) return;
    const [room, view] = [frame.current.getBoundingClientRect(), flow.getViewport()];
    if (!afresh && isInView(corner, view, room, mapped)) return;
    void flow.setViewport(viewOn(corner, { width, height }, room, mapped, afresh ? undefined : view.zoom));
  });
  useEffect(() => show(true), [flow, width, height, windowWidth]);
  useEffect(() => show(false), [current, placed]);

  // The library hands these to every box and line, so a new function would draw them all again.
  const onNodeClick = useCallbackRef((_: unknown, { id }: BoxNode) => onSelect(id));
  const onEdgeClick = useCallbackRef((_: unknown, { target }: LineEdge) => onSelect(target));

  function onKeyDown(event: KeyboardEvent): void {
    const from = order.indexOf((event.target as HTMLElement).dataset.id ?? "");
    const next = order[from + (MOVES[event.key] ?? Number.NaN)];
    if (from < 0 || next === undefined) return;
    event.preventDefault();
    onSelect(next);
    frame.current?.querySelector<HTMLElement>(`[data-id="${CSS.escape(next)}"]`)?.focus({ preventScroll: true });
  }

  const nodes = boxes.map(
    (box): BoxNode => ({
      id: box.id,
      type: "box",
      data: { box },
      position: corners.get(box.id) ?? { x: 0, y: 0 },
      ...BOX,
      measured: BOX,
      ariaRole: "button",
      // One stop for the Tab key, however many steps there are.
      domAttributes: {
        tabIndex: box.id === current ? 0 : -1,
        "aria-pressed": box.id === selected,
        "aria-roledescription": undefined,
      },
    }),
  );
  const edges = lines.map(({ from, to, description, label, tone }, index): LineEdge => {
    const color = tone ? `var(--${tone}-fill)` : "var(--graph-line)";
    return {
      id: String(index),
      type: "line",
      source: from,
      target: to,
      data: { bends: placed.bends[index] ?? [] },
      label,
      ariaLabel: description,
      domAttributes: { "aria-roledescription": undefined },
      style: {
        stroke: color,
        strokeWidth: selected === from || selected === to ? 2.2 : 1.3,
        strokeDasharray: label && "5 4",
      },
      markerEnd: { type: MarkerType.ArrowClosed, color, markerUnits: "userSpaceOnUse", width: 22, height: 22 },
    };
  });
  return (
    <div ref={frame} className="graph" data-editable={onConnect && ""} style={{ height: onConnect ? 600 : height }}>
      <ReactFlow
        aria-label={t("Graph of the steps", "步骤关系图")}
        nodes={useUnchanged(nodes)}
        edges={useUnchanged(edges)}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        onInit={setFlow}
        onKeyDown={onKeyDown}
        onNodeClick={onNodeClick}
        onEdgeClick={onEdgeClick}
        onConnect={({ source, target }) => onConnect?.(source, target)}
        nodesConnectable={Boolean(onConnect)}
        connectionRadius={BOX.height}
        nodesDraggable={false}
        elementsSelectable={false}
        edgesFocusable={false}
        deleteKeyCode={null}
        panActivationKeyCode={null}
        // The wheel scrolls the page, and zooms with Ctrl.
        zoomOnScroll={false}
        preventScrolling={false}
        zoomOnDoubleClick={false}
        minZoom={0.02}
        maxZoom={1.5}
        forceColorMode={useComputedColorScheme("light", { getInitialValueInEffect: false })}
        ariaLabelConfig={WORDS}
        attributionPosition="top-right"
      >
        <Background />
        <Controls position="top-left" showInteractive={false} fitViewOptions={{ maxZoom: 1 }} />
        {mapped && (
          <MiniMap<BoxNode>
            pannable
            style={{ width: 120, height: 120 }}
            nodeColor={({ data }) => `var(--${data.box.tone ?? "quiet"}-fill)`}
          />
        )}
      </ReactFlow>
    </div>
  );
}

/** An item that is as it was stays the same object, and so is not drawn again. */
function useUnchanged<Item>(items: Item[]): Item[] {
  const last = useRef(new Map<string, Item>());
  const entries = items.map((item): [string, Item] => {
    const key = JSON.stringify(item);
    return [key, last.current.get(key) ?? item];
  });
  last.current = new Map(entries);
  return entries.map(([, item]) => item);
}
