// An agent on the TypeScript SDK: node agent.mjs v1|v2 PLAN. It makes the plan's calls, and swallows their errors.
import { fileURLToPath } from "node:url";

async function connect(sdk, server) {
  const isFirst = sdk === "v1";
  const { Client } = await import(isFirst ? "@modelcontextprotocol/sdk/client/index.js" : "@modelcontextprotocol/client");
  const { StdioClientTransport } = await import(isFirst ? "@modelcontextprotocol/sdk/client/stdio.js" : "@modelcontextprotocol/client/stdio");
  const client = new Client({ name: "agent", version: "1" }, isFirst ? {} : { versionNegotiation: { mode: "auto" } });
  await client.connect(new StdioClientTransport(server));
  return client;
}

export async function follow(sdk, { servers, steps }) {
  const connecting = Object.entries(servers).map(async ([name, server]) => [name, await connect(sdk, server)]);
  const clients = Object.fromEntries(await Promise.all(connecting));
  for (const { server, ...call } of steps) {
    try {
      console.log((await clients[server].callTool(call)).content[0].text);
    } catch (error) {
      console.log("swallowed:", error.message);
    }
  }
  await Promise.all(Object.values(clients).map((client) => client.close()));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await follow(process.argv[2], JSON.parse(process.argv[3]));
