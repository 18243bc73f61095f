// What TypeScript's own description of the browser lacks.

interface ParentNode {
  // A selector that starts with a tag and an attribute finds elements of that tag.
  querySelector<Tag extends keyof HTMLElementTagNameMap>(selector: `${Tag}[${string}`): HTMLElementTagNameMap[Tag];
  querySelectorAll<Tag extends keyof HTMLElementTagNameMap>(
    selector: `${Tag}[${string}`,
  ): NodeListOf<HTMLElementTagNameMap[Tag]>;
}

interface HTMLIFrameElement {
  gap?: { cause: string; detail: string } | null; // left by `render.visit.page_reader`
}

interface Performance {
  getEntriesByType(type: "navigation" | "resource"): PerformanceResourceTiming[];
}

interface PerformanceEventMap {
  "blocksift-answer": CustomEvent;
}

interface Window {
  webkitRequestAnimationFrame: typeof requestAnimationFrame;
  webkitCancelAnimationFrame: typeof cancelAnimationFrame;
}
