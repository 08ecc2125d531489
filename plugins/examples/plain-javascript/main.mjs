// JSON-RPC 2.0, one message a line. stdout is the wire, so log with console.error.
import { createInterface } from "node:readline";

const waiting = new Map();
let lastId = 0;

function write(message) {
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
}

function callHost(method, params) {
  const id = ++lastId;
  write({ id, method, params });
  return new Promise((resolve, reject) => waiting.set(id, { resolve, reject }));
}

const slugify = {
  schema: {
    name: "slugify",
    description: "Turn a title into a slug for a URL.",
    parameters: { type: "object", properties: { title: { type: "string" } }, required: ["title"] },
  },
  read_only: true,
};

const methods = {
  "guest.initialize": () => ({ tools: [slugify] }),
  "guest.start": () => null,
  "guest.ping": () => null,
  "guest.shutdown": () => null,
  "guest.run_tool": async ({ arguments: { title } }) => {
    const words = title.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
    const slug = (words.match(/[\p{L}\p{N}]+/gu) ?? []).join("-");
    const { version } = await callHost("storage.put", { key: "last", value: slug });
    return { content: [{ type: "text", text: slug }], data: { version } };
  },
};

async function serve({ id, method, params }) {
  if (!Object.hasOwn(methods, method)) {
    write({ id, error: { code: -32601, message: `There is no method ${method}.` } });
    return;
  }
  try {
    write({ id, result: await methods[method](params) });
  } catch (error) {
    write({ id, error: { code: -32012, message: error.message } });
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  if (message.method === undefined) {
    const call = waiting.get(message.id);
    waiting.delete(message.id);
    if (message.error) call?.reject(message.error);
    else call?.resolve(message.result);
  } else if (message.id !== undefined) {
    serve(message);
  }
}
