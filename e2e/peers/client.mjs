// A client on the TypeScript SDK: node client.mjs v1|v2 STEPS URL|COMMAND...
// It prints the answers, and what its handlers were called with, as JSON.
// A step with "keep": {"NAME": "REGEXP"} keeps the first match in its answer, and later steps send it as $NAME.
// $PWD is the working directory.
import { pathToFileURL } from "node:url";

const [sdk, steps, ...target] = process.argv.slice(2);
const events = [];
const handlers = {
  "sampling/createMessage": () => ({ model: "none", role: "assistant", content: { type: "text", text: "a sampled reply" } }),
  "elicitation/create": () => ({ action: "accept", content: JSON.parse(process.env.ELICITED ?? '{"name":"tester"}') }),
  "roots/list": () => ({ roots: [{ uri: pathToFileURL(process.cwd()).href, name: "here" }] }),
};
const info = { name: `ts-${sdk}`, version: "1" };
const capabilities = { sampling: {}, elicitation: { form: {}, url: {} }, ...(process.env.NO_ROOTS ? {} : { roots: {} }) };
const stdio = { command: target[0], args: target.slice(1), env: process.env };
const isURL = target[0].startsWith("http");

let client, transport, schemas;
if (sdk === "v1") {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  const types = await import("@modelcontextprotocol/sdk/types.js");
  schemas = { "sampling/createMessage": types.CreateMessageRequestSchema, "elicitation/create": types.ElicitRequestSchema, "roots/list": types.ListRootsRequestSchema };
  client = new Client(info, { capabilities });
  transport = isURL ? new StreamableHTTPClientTransport(new URL(target[0])) : new StdioClientTransport(stdio);
} else {
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  client = new Client(info, { capabilities, versionNegotiation: { mode: "auto" } });
  transport = isURL ? new StreamableHTTPClientTransport(new URL(target[0])) : new StdioClientTransport(stdio);
}
for (const [method, reply] of Object.entries(handlers)) {
  if (method === "roots/list" && process.env.NO_ROOTS) continue;
  client.setRequestHandler(schemas?.[method] ?? method, () => {
    events.push(method);
    return reply();
  });
}
await client.connect(transport);

// Progress is counted on the wire: the SDK drops what arrives in one read with its answer.
const deliver = transport.onmessage;
transport.onmessage = (message, extra) => {
  if (message.method === "notifications/progress") events.push(`progress ${message.params.progress}`);
  deliver(message, extra);
};

const options = { onprogress() {} };
const results = [];
const kept = { PWD: process.cwd() };
for (const step of JSON.parse(steps)) {
  const filled = JSON.stringify(step).replace(/\$([A-Z]+)/g, (text, name) => kept[name] ?? text);
  const { tool, args, method, wait, keep } = JSON.parse(filled);
  if (wait) await new Promise((resolve) => setTimeout(resolve, wait));
  else if (method === "task") {
    for await (const message of client.experimental.tasks.callToolStream({ name: tool, arguments: args }, undefined, { task: {} })) {
      if (message.type === "result") results.push(message.result.content);
      if (message.type === "error") throw message.error;
    }
  } else if (method) results.push(await client[method](args));
  else if (sdk === "v1") results.push(await client.callTool({ name: tool, arguments: args }, undefined, options));
  else results.push(await client.callTool({ name: tool, arguments: args }, options));
  for (const [name, pattern] of Object.entries(keep ?? {})) {
    const answer = JSON.stringify(results.at(-1));
    const match = answer.match(pattern);
    if (!match) throw new Error(`no match for ${pattern} in ${answer}`);
    kept[name] = match[0];
  }
}
await transport.terminateSession?.();
await client.close();
console.log(JSON.stringify({ results, events: events.sort() }));
