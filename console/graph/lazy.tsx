import { type ComponentProps, lazy, type ReactNode, Suspense } from "react";
import { Loading } from "../ui/states.js";

const Canvas = lazy(() => import("./canvas.js"));

/** The libraries are large, so a page fetches them only when it shows a graph. */
export function Graph(props: ComponentProps<typeof Canvas>): ReactNode {
  return (
    <Suspense fallback={<Loading />}>
      <Canvas {...props} />
    </Suspense>
  );
}
