// How the reader talks to the hooks in the page's own world, and how it stops early.

// Ends the reading at once, with a result for `render.visit.page_reader`.
export class Interruption {
  constructor(type, details) {
    this.result = { type, ...details };
  }
}

// Sends `hooks/commands.js` a command, if any, and returns the state of the page.
export function ask(command, argument) {
  let state = { skewMs: 0, newestTimer: 0, requests: {}, failures: [] };
  performance.addEventListener(
    "blocksift-answer",
    (event) => {
      state = event.detail ?? state;
    },
    { once: true },
  );
  performance.dispatchEvent(new CustomEvent("blocksift-ask", { detail: { command, argument } }));
  if (state.leaving) throw new Interruption("Moving");
  return state;
}
