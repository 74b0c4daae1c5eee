// A LangChain agent: node langchain.mjs PLAN. A fake model asks for the plan's calls, one in each turn.
import { MultiServerMCPClient } from "@langchain/mcp-adapters";
import { createAgent, FakeToolCallingModel } from "langchain";

const { servers, steps } = JSON.parse(process.argv[2]);
const client = new MultiServerMCPClient({ mcpServers: servers, prefixToolNameWithServerName: true });
const turns = steps.map((step, i) => [{ id: `call${i}`, name: `${step.server}_${step.name}`, args: step.arguments }]);
const agent = createAgent({ model: new FakeToolCallingModel({ toolCalls: [...turns, []] }), tools: await client.getTools() });
const { messages } = await agent.invoke({ messages: [{ role: "user", content: "Follow the plan." }] });
for (const message of messages.filter(({ type }) => type === "tool")) console.log(message.text);
await client.close();
