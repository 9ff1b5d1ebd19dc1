"""The three tools that list and read the resources of every server that has some."""

import asyncio
from collections.abc import Callable
from functools import partial

from pi_agent.builtin.finding import SEARCH_WAIT_S
from pi_agent.builtin.mcp.results import to_result
from pi_agent.builtin.mcp.server import Server
from pi_agent.extensions import AgentTool, ExtensionContext, ToolContext, ToolError, ToolResult
from pi_agent.tools.arguments import field, schema
from pi_ai import jsonio
from pi_ai.errors import PiError
from pi_ai.jsonio import JsonObject

_TEXT = field("string")


class Resources:
    def __init__(self, servers: Callable[[], list[Server]], ctx: ExtensionContext) -> None:
        """`servers` gives those whose resources the model may see."""
        self._servers, self._ctx = servers, ctx

    def tools(self) -> list[AgentTool]:
        def lister(name: str, description: str, kind: str, address: str) -> AgentTool:
            items = {"type": "array", "items": schema({"server": _TEXT, address: _TEXT, "name": _TEXT})}
            parameters = schema({}, server=field("string", "Default: all"), cursor=field("string", "A nextCursor"))
            shape = schema({kind: items}, nextCursor=_TEXT)
            return AgentTool(name, description, parameters, partial(self._list, kind), output_schema=shape)

        contents = {"type": "array", "items": schema({"uri": _TEXT}, text=_TEXT, blob=_TEXT, mimeType=_TEXT)}
        return [
            lister("list_mcp_resources", "List the documents and data that MCP servers offer.", "resources", "uri"),
            lister(
                "list_mcp_resource_templates",
                "List the URI patterns of further MCP resources.",
                "resourceTemplates",
                "uriTemplate",
            ),
            AgentTool(
                "read_mcp_resource",
                "Read a resource of an MCP server.",
                schema({"server": _TEXT, "uri": _TEXT}),
                self._read,
                output_schema=schema({"server": _TEXT, "uri": _TEXT, "contents": contents}),
            ),
        ]

    async def _list(self, kind: str, arguments: JsonObject, call: ToolContext) -> ToolResult:
        if name := arguments.get("server"):
            server = await self._named(name)
            page = await server.read(lambda link: link.list_page(kind, arguments.get("cursor") or None))
            more = {"nextCursor": page["nextCursor"]} if page.get("nextCursor") else {}
            whole = {"server": name, kind: _shown(server, page[kind]), **more}
        else:
            whole = await self._list_everywhere(kind)
        blocks = [{"text": jsonio.dumps(whole).decode()}]
        return await to_result(blocks, whole, {"server": name}, self._ctx, call)

    async def _list_everywhere(self, kind: str) -> JsonObject:
        errors = []

        async def items_of(server: Server) -> list[JsonObject]:
            try:
                await asyncio.wait_for(server.ready(), SEARCH_WAIT_S)
                return (
                    _shown(server, await server.read(lambda link: link.list_all(kind))) if server.has_resources else []
                )
            except (PiError, TimeoutError) as error:
                errors.append(str(error) or f"{server.config.name} is still connecting.")
                return []

        lists = await asyncio.gather(*map(items_of, self._servers()))
        return {kind: [item for items in lists for item in items]} | ({"errors": errors} if errors else {})

    async def _read(self, arguments: JsonObject, call: ToolContext) -> ToolResult:
        name, uri = arguments["server"], arguments["uri"]
        contents = (await (await self._named(name)).read(lambda link: link.read_resource(uri)))["contents"]
        whole = {"server": name, "uri": uri, "contents": contents}
        return await to_result(contents, whole, {"server": name}, self._ctx, call)

    async def _named(self, name: str) -> Server:
        for server in self._servers():
            if name in (server.config.name, server.config.namespace):
                await server.ready()
                if server.has_resources:
                    return server
        offering = ", ".join(server.config.name for server in self._servers() if server.has_resources)
        raise ToolError(f"No MCP server named {name[:200]!r} has resources. These do: {offering}.")


def _shown(server: Server, items: list[JsonObject]) -> list[JsonObject]:
    """Without icons and the pages of MCP Apps, which nothing here draws."""
    return [
        {"server": server.config.name} | {key: value for key, value in item.items() if key not in ("icons", "_meta")}
        for item in items
        if not (item.get("uri") or item["uriTemplate"]).startswith("ui://")
        and "profile=mcp-app" not in (item.get("mimeType") or "")
    ]
