// What `../watch.js` has noted for the reader. They are separate scripts, so they meet at a symbol of their world.

/**
 * `ended` has the scripts, stylesheets and frames that have loaded or failed, and `served` the texts that came in the
 * response. Both are null where no script of the page runs. `ignoreServed` ends the noting of texts, which costs a
 * record for each node that is parsed; every text then counts as added by a script.
 * @type {{ ended: WeakSet<object> | null, served: Set<string> | null, ignoreServed?: () => void }}
 */
export const watched = globalThis[Symbol.for("watched")] ?? { ended: null, served: null };
globalThis[Symbol.for("watched")] = watched;
