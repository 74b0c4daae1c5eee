"""An agent on the Python SDK: python agent.py PLAN. It makes the plan's calls, and swallows their errors."""

import asyncio
import json
import sys
from contextlib import AsyncExitStack

from mcp import ClientSession, McpError, StdioServerParameters
from mcp.client.stdio import stdio_client


async def follow(plan):
    async with AsyncExitStack() as stack:
        sessions = {}
        for name, server in plan["servers"].items():
            streams = await stack.enter_async_context(stdio_client(StdioServerParameters(**server), sys.__stderr__))
            sessions[name] = await stack.enter_async_context(ClientSession(*streams))
            await sessions[name].initialize()
        for step in plan["steps"]:
            try:
                result = await sessions[step["server"]].call_tool(step["name"], step["arguments"])
                print(result.content[0].text)
            except McpError as error:
                print("swallowed:", error)


if __name__ == "__main__":
    asyncio.run(follow(json.loads(sys.argv[1])))
