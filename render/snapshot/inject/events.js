// Ways to wait for the next thing that happens in the page.

export const POLL_MS = 20;
const IDLE_POLL_MS = 250; // for what ends without an event, such as the patience with a request

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const nextTask = () => scheduler.postTask(() => {});

let endWait = () => {};
export const wake = () => endWait();

// Resolves once something has loaded, the page's parser has moved on or `wake` is called, or else after a while.
export function nextEvent() {
  const ending = new AbortController();
  const resources = new PerformanceObserver(wake);
  resources.observe({ type: "resource" });
  for (const type of ["load", "error", "readystatechange", "DOMContentLoaded", "blocksift-answered"]) {
    document.addEventListener(type, wake, { capture: true, signal: ending.signal });
  }
  return new Promise((resolve) => {
    const timer = setTimeout(wake, IDLE_POLL_MS);
    endWait = () => {
      endWait = () => {};
      clearTimeout(timer);
      ending.abort();
      resources.disconnect();
      resolve(null);
    };
  }).then(nextTask);
}
