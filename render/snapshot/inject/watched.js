// What `../watch.js` has noted for the reader. They are separate scripts, so they meet at a symbol of their world.

/**
 * `ended` has the scripts, stylesheets and frames that have loaded or failed, and `served` the texts that came in the
 * response. Both are null where no script of the page runs.
 * @type {{ ended: WeakSet<object> | null, served: Set<string> | null }}
 */
export const watched = globalThis[Symbol.for("watched")] ?? { ended: null, served: null };
globalThis[Symbol.for("watched")] = watched;
