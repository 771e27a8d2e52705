// The files of recent results, kept in this browser alone, so that a result's address survives a reload.

const STORE = "inputs";
const MOST_KEPT = 20;
const KEEP_MS = 24 * 3600 * 1000;

const settled = (request) => new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: () => reject(request.error) }));

/** Gives undefined where the browser keeps nothing, or has no room: the page works without. */
async function using(work) {
  try {
    const opening = indexedDB.open("fourlens");
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    const database = await settled(opening);
    const transaction = database.transaction(STORE, "readwrite");
    const ended = new Promise((resolve) => (transaction.oncomplete = transaction.onabort = resolve));
    database.close();
    return await work(transaction.objectStore(STORE)).finally(() => ended);
  } catch {
    return undefined;
  }
}

/** Ids sort by age. */
const idAt = (time) => time.toString(36);

/** Keeps `files`, which is anything that holds them, and gives its id. */
export async function keep(files) {
  const id = idAt(Date.now()) + Math.random().toString(36).slice(2, 6);
  await using((store) => settled(store.put(files, id)));
  return id;
}

export const recall = (id) => using((store) => settled(store.get(id)));

export const forgetAll = () => using((store) => settled(store.clear()));

export const forgetOld = () =>
  using(async (store) => {
    const ids = await settled(store.getAllKeys());
    ids.filter((id, i) => id < idAt(Date.now() - KEEP_MS) || i < ids.length - MOST_KEPT).forEach((id) => store.delete(id));
  });
