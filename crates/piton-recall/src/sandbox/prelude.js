// Builds a script's globals over the host's functions, and returns what the host calls.
(write, ask, finish, { history, grep }) => {
  // These bound what is copied out of the engine, where its memory limit does not reach.
  const LONGEST_ANSWER = 100_000;
  const LONGEST_BATCH = 16_000_000;
  const MOST_PROMPTS = 10_000;

  const plain = (_, value) => {
    if (value instanceof Map || value instanceof Set) return [...value];
    const isOpaque = value instanceof RegExp || value instanceof Error;
    return isOpaque || typeof value === "bigint" ? String(value) : value;
  };

  // Slicing can split a surrogate pair, which UTF-8 cannot hold.
  const show = (value) => {
    const simple = plain("", value);
    const isObject = typeof simple === "object";
    return String(isObject ? JSON.stringify(simple, plain) : simple).toWellFormed();
  };

  const print = (...values) => write(values.map(show).join(" ") + "\n");

  const llmBatch = (prompts) => {
    if (!Array.isArray(prompts)) throw new TypeError("llmBatch takes an array of prompts");
    if (prompts.length > MOST_PROMPTS) throw new RangeError(`over ${MOST_PROMPTS} prompts`);
    let length = 0;
    const checked = (prompt) => {
      const text = show(prompt);
      length += text.length;
      if (length > LONGEST_BATCH) throw new RangeError(`over ${LONGEST_BATCH} characters`);
      return text;
    };
    return ask(Array.from(prompts, checked));
  };

  const answer = (value) => {
    const text = show(value ?? "");
    if (!text.trim()) throw new TypeError("the answer is empty");
    if (text.length > LONGEST_ANSWER) throw new RangeError(`over ${LONGEST_ANSWER} characters`);
    finish(text);
  };

  const llm = (prompt) => llmBatch([prompt])[0];
  const console = { log: print, info: print, warn: print, error: print, debug: print };
  const globals = { history, grep, print, console, llm, llmBatch, answer };

  const AsyncFunction = (async () => {}).constructor;
  const parses = (code) => {
    try {
      return Boolean(AsyncFunction(code));
    } catch {
      return false;
    }
  };

  // A global `let`, `const` or `class` can be declared only once, so each becomes a `var`. The
  // engine's parser finds them: a keyword is at the top level if the code before it is complete.
  const redeclarable = (code) => {
    // Unlike `let best;`, `var best;` would keep an earlier script's value.
    for (const [, name] of code.matchAll(/(?:\blet\s|,)\s*([\w$]+)(?![\w$]|\s*=)/g)) {
      if (name in globalThis && !parses(`${code}\n;var ${name}`)) globalThis[name] = undefined;
    }
    let end = -1;
    const keywords = /(?<![\w$.])(?:(?:const|let)(?=\s*[[{]|\s+[\p{L}_$])|class\s+([\w$]+))|\}/gu;
    return code.replace(keywords, (word, className, at) => {
      if (word === "}") return at === end ? "};" : word;
      if (!parses(code.slice(0, at))) return word;
      if (!className) return "var".padEnd(word.length);
      end = code.indexOf("}", at);
      while (end >= 0 && !parses(code.slice(0, end + 1))) end = code.indexOf("}", end + 1);
      return `var ${className} = ${word}`;
    });
  };

  return {
    prepare(code) {
      // An earlier script may have used one of the names for a variable.
      Object.assign(globalThis, globals);
      return parses(code) ? redeclarable(code) : code;
    },
    conclude: (value) => void (value === undefined || print(value)),
    describe(error) {
      try {
        const line = /\bscript:(\d+)/.exec(error?.stack);
        return show(error) + (line ? ` (line ${line[1]})` : "");
      } catch {
        return "the script threw a value that cannot be shown";
      }
    },
  };
};
