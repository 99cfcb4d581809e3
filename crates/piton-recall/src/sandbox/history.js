// Builds the globals `history` and `grep`, which get from the host only what a script reads.
(count, cacheSize, read, search) => {
  const PAGE = 256;
  const MOST_TEXTS = 1024;
  // A script that skips no more passages than this between two texts is going through them.
  const NEAR = 8;

  const positionsFrom = (start, step, most) => {
    const positions = [];
    for (let at = start; at >= 0 && at < count && positions.length < most; at += step) positions.push(at);
    return positions;
  };

  // Texts are read again once the cache has been emptied, so the history may exceed the memory.
  const texts = new Map();
  let cached = 0;
  let last = 0;
  let ahead = 1;
  const textAt = (position) => {
    const step = position - last;
    last = position;
    if (texts.has(position)) return texts.get(position);
    if (cached > cacheSize) {
      texts.clear();
      cached = 0;
    }
    ahead = Math.abs(step) <= NEAR ? Math.min(2 * ahead, MOST_TEXTS) : 1;
    const positions = positionsFrom(position, step < 0 ? -1 : 1, ahead);
    read(positions, true).passages.forEach(({ text }, nth) => {
      texts.set(positions[nth], text);
      cached += text.length;
    });
    return texts.get(position);
  };

  class Passage {
    #position;
    // An own property, so that it is listed, copied and printed like the others.
    static #text = {
      enumerable: true,
      configurable: true,
      get() {
        return textAt(this.#position);
      },
      set(value) {
        Object.defineProperty(this, "text", { value, writable: true });
      },
    };

    constructor({ ref, session, role, tool, at }, position) {
      this.#position = position;
      Object.assign(this, { ref, session, role, tool, at });
      Object.defineProperty(this, "text", Passage.#text);
    }
  }

  const passages = new Array(count);
  const pages = new Set();
  const loadPage = (page) => {
    if (pages.has(page)) return;
    const positions = positionsFrom(page * PAGE, 1, PAGE);
    read(positions, false).passages.forEach((fields, nth) => {
      passages[positions[nth]] = new Passage(fields, positions[nth]);
    });
    pages.add(page);
  };
  const load = (key) => {
    if (typeof key === "string" && key >= 0 && key < count) loadPage(Math.floor(key / PAGE));
  };

  // Each trap loads what its operation needs, and then leaves the operation to the array.
  const traps = {};
  for (const name of ["get", "has", "getOwnPropertyDescriptor"]) {
    const operation = Reflect[name];
    traps[name] = (target, key) => {
      if (!(key in target)) load(key);
      return operation(target, key);
    };
  }
  let isWhole = false;
  for (const name of ["ownKeys", "set", "defineProperty", "deleteProperty", "preventExtensions"]) {
    traps[name] = (target, key, value) => {
      for (let page = 0; !isWhole && page * PAGE < count; page++) loadPage(page);
      isWhole = true;
      return Reflect[name](target, key, value);
    };
  }

  const grep = (pattern, flags = pattern?.flags ?? "") => {
    // With these two flags, a test would start where the last one ended.
    const regex = new RegExp(pattern, flags.replace(/[gy]/g, ""));
    const found = [];
    for (let next = 0; next !== null; ) {
      // The host leaves out lines that cannot match.
      const batch = search(regex.source.toWellFormed(), regex.flags, next);
      for (const { ref, session, role, tool, at, text } of batch.passages) {
        for (const line of text.split("\n")) {
          if (regex.test(line)) found.push({ ref, session, role, tool, at, line });
        }
      }
      next = batch.next;
    }
    return found;
  };

  return { history: new Proxy(passages, traps), grep };
};
