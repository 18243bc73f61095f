// What is remembered for the length of one snapshot. One document, and so these modules, may serve many saved pages.

const stores = [];

/** @type {<Store extends { clear(): void }>(store: Store) => Store} */
export const perSnapshot = (store) => {
  stores.push(store);
  return store;
};

// A function that computes its value once for each snapshot.
export function oncePerSnapshot(compute) {
  const values = perSnapshot(new Map());
  return () => (values.has(compute) ? values : values.set(compute, compute())).get(compute);
}

export function forgetSnapshot() {
  for (const store of stores) store.clear();
}
