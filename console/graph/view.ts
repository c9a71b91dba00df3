import type { Viewport, XYPosition } from "@xyflow/react";
import { BOX } from "./layout.js";

const READABLE_ZOOM = 0.7;
const MARGIN = 24;
/** The map of a large graph covers this much on the right. */
const MAP_WIDTH = 140;

interface Size {
  width: number;
  height: number;
}

export function extentOf(corners: XYPosition[]): Size {
  const last = (axis: "x" | "y"): number => Math.max(0, ...corners.map((corner) => corner[axis]));
  return { width: last("x") + BOX.width + 2 * MARGIN, height: last("y") + BOX.height + 2 * MARGIN };
}

export function isInView(corner: XYPosition, { x, y, zoom }: Viewport, room: Size, mapped: boolean): boolean {
  const within = (start: number, length: number, end: number): boolean => start >= 0 && start + length * zoom <= end;
  return (
    within(corner.x * zoom + x, BOX.width, room.width - (mapped ? MAP_WIDTH : 0)) &&
    within(corner.y * zoom + y, BOX.height, room.height)
  );
}

/** All of the graph if that can be read, else the part around one box. Without `atZoom`, as large as fits. */
export function viewOn(corner: XYPosition, extent: Size, room: Size, mapped: boolean, atZoom?: number): Viewport {
  const width = room.width - (mapped ? MAP_WIDTH : 0);
  const zoom = Math.max(READABLE_ZOOM, atZoom ?? Math.min(1, width / extent.width, room.height / extent.height));
  function offset(middle: number, whole: number, length: number): number {
    const spare = length - whole * zoom;
    const centred = Math.max(spare, Math.min(0, length / 2 - (middle + MARGIN) * zoom));
    return (spare > 0 ? spare / 2 : centred) + MARGIN * zoom;
  }
  return {
    x: offset(corner.x + BOX.width / 2, extent.width, width),
    y: offset(corner.y + BOX.height / 2, extent.height, room.height),
    zoom,
  };
}
