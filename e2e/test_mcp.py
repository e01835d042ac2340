import asyncio

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from mock_api import strings, tool
from sandbox import SHORT_DEADLINE, TARGET

COMMAND = str(TARGET / "release/claude-memory")


def test_the_official_sdks_client_uses_every_tool(empty):
    server = StdioServerParameters(command=COMMAND, args=["mcp", "--project", str(empty.project)], env=empty.env)

    async def session():
        async with stdio_client(server) as streams, ClientSession(*streams) as client:
            await client.initialize()

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                return ("error: " if result.is_error else "") + result.content[0].text

            tools = (await client.list_tools()).tools
            read_only = {each.name for each in tools if each.annotations.read_only_hint}
            assert read_only == {"search", "sessions", "expand", "brief"}
            assert await call("sessions", since="last-week") == "No sessions found."
            assert {each.name for each in tools if each.annotations.destructive_hint} == {"forget"}
            await call("remember", text="Refunds need two approvals.")
            entry = (await call("search", query="refund")).split("id ")[1].split(",")[0]
            assert "two approvals" in await call("expand", id=entry) and "two approvals" in await call("brief")
            assert (await call("forget", id=entry, purge=True)).startswith("error: ")
            assert (await call("forget", id=entry)).startswith("forgot")

    asyncio.run(asyncio.wait_for(session(), SHORT_DEADLINE))
    assert "Refunds" not in empty.memory()


def test_the_real_client_remembers_and_searches_through_it(empty):
    empty.run("claude", "mcp", "add", "memcore", "--", COMMAND, "mcp")
    assert "Connected" in empty.run("claude", "mcp", "list")
    empty.api.replies = [
        tool("mcp__memcore__remember", {"text": "Refunds need two approvals."}),
        tool("mcp__memcore__search", {"query": "refund"}),
    ]
    empty.ask("Note it, then look it up.", "--allowedTools", "mcp__memcore")
    assert "- Refunds need two approvals." in empty.memory()
    assert "memory, today) Refunds" in strings(empty.api.chat[-1]["messages"])
