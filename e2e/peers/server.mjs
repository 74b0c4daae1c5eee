// A server of both eras on the TypeScript v2 SDK, which mints ids.
import { randomUUID } from "node:crypto";
import { McpServer, fromJsonSchema } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const takes = (key) => ({ inputSchema: fromJsonSchema({ type: "object", properties: { [key]: { type: "string" } }, required: [key] }) });
const answer = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value });

serveStdio(() => {
  const server = new McpServer({ name: "tickets", version: "1.0.0" });
  const tickets = new Map();
  server.registerTool("create_ticket", takes("title"), ({ title }) => {
    const ticket = { id: randomUUID(), title, created: new Date().toISOString(), day: new Date().toISOString().slice(0, 10), due: "2027-03-01", cents: 1500000000, owner: "0b0e7d3c-5f0a-4c4e-9d55-3a1f6a1b2c3d" };
    tickets.set(ticket.id, ticket);
    return answer(ticket);
  });
  server.registerTool("get_ticket", takes("id"), ({ id }) => (tickets.has(id) ? answer(tickets.get(id)) : { isError: true, content: [{ type: "text", text: "no such ticket" }] }));
  server.registerTool("greet", takes("name"), ({ name }) => answer({ greeting: `${process.env.GREETING ?? "hello"} ${name}` }));
  return server;
});
