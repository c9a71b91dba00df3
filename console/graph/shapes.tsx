import { BaseEdge, type Edge, type EdgeProps, Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import type { LucideIcon } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";
import type { Tone } from "../ui/status.js";
import { BOX } from "./layout.js";

export interface Box {
  id: string;
  /** Below its id. */
  note: string;
  tone?: Tone;
  Icon?: LucideIcon;
}

export interface Line {
  from: string;
  to: string;
  /** What it means, for those who cannot see it. */
  description: string;
  label?: string;
  tone?: Tone;
}

type Point = { x: number; y: number };
export type BoxNode = Node<{ box: Box }>;
export type LineEdge = Edge<{ bends: Point[] }>;

export function BoxShape({ data: { box }, isConnectable }: NodeProps<BoxNode>): ReactNode {
  const { id, note, tone, Icon } = box;
  const colours = tone && ({ "--ink": `var(--${tone})`, "--fill": `var(--${tone}-fill)` } as CSSProperties);
  return (
    <div className="graph-box" style={colours} title={`${id}\n${note}`}>
      <Handle type="target" position={Position.Top} isConnectable={isConnectable} />
      {Icon && <Icon size={18} />}
      <div>
        <b>{id}</b>
        <small>{note}</small>
      </div>
      <Handle type="source" position={Position.Bottom} isConnectable={isConnectable} />
    </div>
  );
}

export function LineShape({ data, label, markerEnd, style, ...at }: EdgeProps<LineEdge>): ReactNode {
  const [start, end] = [
    { x: at.sourceX, y: at.sourceY },
    { x: at.targetX, y: at.targetY },
  ];
  // Without bends it goes beside the boxes below its start.
  const aside = start.x + BOX.width * 0.65;
  const bends = data?.bends.length ? data.bends : [start.y + 26, end.y - 26].map((y) => ({ x: aside, y }));
  const points = [start, ...(bends.length > 1 ? bends : []), end];
  const curves = points.slice(1).map(({ x, y }, index) => {
    const last = points[index] as Point;
    const halfway = (last.y + y) / 2;
    return `C${last.x},${halfway} ${x},${halfway} ${x},${y}`;
  });
  const middle =
    bends.length > 1 ? bends[(bends.length - 1) >> 1] : { x: (start.x + end.x) / 2, y: (start.y + end.y) / 2 };
  return (
    <BaseEdge
      path={`M${start.x},${start.y} ${curves.join(" ")}`}
      {...{ label, markerEnd, style }}
      labelX={middle?.x}
      labelY={middle?.y}
      labelBgPadding={[4, 1]}
    />
  );
}
