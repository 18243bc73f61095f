// The built-ins that the hooks need, taken before the page's scripts can overwrite them, and ways to replace others.

export const { apply, construct, defineProperty, ownKeys } = Reflect;
export const { CustomEvent, Element, Event, Proxy, Response, WeakSet, Worker, XMLHttpRequest, performance } = window;

// A method as a function of its object.
export function unbound(method) {
  return (self, ...args) => apply(method, self, args);
}
export const listen = unbound(EventTarget.prototype.addEventListener);
export const dispatch = unbound(EventTarget.prototype.dispatchEvent);
export const has = unbound(WeakSet.prototype.has);
export const add = unbound(WeakSet.prototype.add);
export const realNow = performance.now.bind(performance);
export const realDate = Date.now;

export function wrap(owner, name, around) {
  if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply: around });
}

// Calls `made` with each new object of a global class, and its arguments.
export function watchNew(name, made) {
  globalThis[name] = new Proxy(globalThis[name], {
    construct(type, args, heir) {
      const object = construct(type, args, heir);
      made(object, args);
      return object;
    },
  });
}
