// What a script sees. The value of this file is the function that takes the parent's messages: first the script, then
// an answer to each request. `settle` is called whenever the engine has nothing left to do.
let settle;
(() => {
  const MAX_OPEN_REQUESTS = 64;
  const MAX_WAITING_REQUESTS = 20000;
  const MAX_VALUE_CHARS = 1 << 18;
  const MAX_STORE_CHARS = 1 << 20;
  const LINES_ABOVE = 1000; // Blank ones, since a stack gives this file and the script the same name.

  const sendLine = globalThis.send;
  delete globalThis.send;
  const { parse, stringify } = JSON;
  const send = (message) => sendLine(stringify(message));

  // Requests beyond the limit wait here, so that the parent does not hold a task for each.
  const requests = new Map();
  let made = 0, sent = 0, answered = 0;
  const flush = () => {
    while (sent < made && sent - answered < MAX_OPEN_REQUESTS) sendLine(requests.get(sent++).line);
  };
  const request = (type, name, input) => {
    if (requests.size === MAX_WAITING_REQUESTS)
      throw new RangeError(`${MAX_WAITING_REQUESTS} calls are waiting. Await some.`);
    const error = new Error(); // Made now, so that its stack has the script's line.
    return new Promise((resolve, reject) => {
      requests.set(made, { line: stringify({ type, id: made, name, input }), resolve, reject, error });
      made++;
      flush();
    });
  };
  const answer = ({ id, value, failure }) => {
    const { resolve, reject, error } = requests.get(id);
    requests.delete(id);
    answered++;
    flush();
    if (failure === undefined) resolve(value ?? undefined);
    else reject(Object.assign(error, { message: failure }));
  };

  const plain = (_, value) => {
    if (value instanceof Error || typeof value === "bigint") return String(value);
    if (value instanceof Promise) return "[a Promise: await it]";
    return value instanceof Map || value instanceof Set ? [...value] : value;
  };
  const show = (value) =>
    typeof value === "string" || value instanceof Error ? String(value) : (stringify(value, plain) ?? String(value));

  // `tools.a.b(x)` asks for "a.b". The parent matches names, as a tool may still be on its way.
  const isName = (key) => typeof key === "string" && key !== "then" && key !== "toJSON";
  const tool = (name) =>
    new Proxy((input = {}) => request("call", name, input), {
      get: (call, key) =>
        isName(key) && !(key in Function.prototype) ? tool(`${name}.${key}`) : call[key],
    });
  const toolbox = (names) =>
    new Proxy(Object.fromEntries(names.map((name) => [name, tool(name)])), {
      get: (known, key) => known[key] ?? (isName(key) ? tool(key) : undefined),
    });

  const stored = new Map(), changed = new Set();
  let storedChars = 0;
  const put = (key, json) => {
    const size = (text) => (text === undefined ? 0 : key.length + text.length);
    const total = storedChars - size(stored.get(key)) + size(json);
    if (json?.length > MAX_VALUE_CHARS)
      throw new RangeError(`A stored value may have ${MAX_VALUE_CHARS} characters of JSON.`);
    if (total > MAX_STORE_CHARS && total > storedChars)
      throw new RangeError(`The store may have ${MAX_STORE_CHARS} characters in all.`);
    storedChars = total;
    if (json === undefined) stored.delete(key);
    else stored.set(key, json);
  };
  const load = (key) => (stored.has(key) ? parse(stored.get(key)) : undefined);
  const store = (key, value) => {
    if (typeof key !== "string") throw new TypeError("store() takes a string as its key.");
    if (value === undefined && !stored.has(key)) return;
    const json = stringify(value);
    if (json === undefined && value !== undefined) throw new TypeError("store() takes a value that JSON can hold.");
    put(key, json);
    changed.add(key);
  };

  const image = (value, imageTypes) => {
    const url = value?.image_url?.url ?? value?.image_url ?? value;
    const data = typeof url === "string" ? /^data:[^;,]*;base64,(.*)$/s.exec(url)?.[1] : value?.data;
    const mimeType = Object.keys(imageTypes).find((type) => data?.startsWith?.(imageTypes[type]));
    if (!mimeType)
      throw new TypeError("image() takes a PNG, JPEG, GIF or WebP, as an image block or a base64 data: URL.");
    send({ type: "image", data, mimeType });
  };
  const text = (value) => void send({ type: "text", text: show(value) });
  const log = (...values) => void send({ type: "console", text: values.map(show).join(" ") });

  // The parent acts on the first of these two, and kills the process.
  const finish = () => {
    const set = Object.fromEntries([...changed].filter((key) => stored.has(key)).map((key) => [key, load(key)]));
    send({ type: "done", store: { set, delete: [...changed].filter((key) => !stored.has(key)) } });
  };
  const fail = (error) => {
    const lines = [...String(error?.stack).matchAll(/<input>:(\d+)/g)].map((frame) => frame[1] - LINES_ABOVE);
    const line = lines.find((number) => number > 0);
    const cause = error === null ? "null was thrown, as happens when memory runs out" : show(error);
    send({ type: "failed", text: line ? `${cause} (line ${line})` : cause });
  };
  settle = () => {
    if (answered === made) fail("The script waits for a promise that nothing can settle. There are no timers.");
  };

  const start = async ({ code, names, allTools, imageTypes, store: values }) => {
    for (const [key, value] of Object.entries(values)) put(key, stringify(value));
    for (const name of ["api", "searchTools", "describeTool", "describeNamespace"])
      globalThis[name] = (...input) => request("lookup", name, input);
    Object.assign(globalThis, {
      tools: toolbox(names),
      ALL_TOOLS: allTools,
      console: { log, info: log, warn: log, error: log, debug: log },
      exit() {
        finish();
        throw new Error("exit");
      },
      image: (value) => image(value, imageTypes),
      text, store, load,
    });
    const result = await (0, eval)(`${"\n".repeat(LINES_ABOVE)}(async () => {${code}\n})`)();
    if (result !== undefined) text(result);
    finish();
  };

  return (line) => {
    const message = parse(line);
    if (made > 0) return answer(message);
    start(message)
      .catch(fail)
      .catch(() => fail("The script threw a value that cannot be shown."));
  };
})();
