"""Drive hermes-acp as an editor would, with the protocol's official Python client.

Usage: drive.py FOLDER MCP_SERVER

It prints what the client has parsed, a line for each message. The model's side
and what must come of it are in testdata/acp/official/. See make test-acp.
"""

import asyncio
import logging
import os
import sys
from pathlib import Path
from typing import Any

import acp
from acp import schema

GIF = "R0lGODlhAQABAAAAACw="


def show(label: str, message: Any) -> None:
    print(label, message.model_dump_json(by_alias=True, exclude_none=True))


class Editor:
    """Shows every update, allows every call once, and fills in every form."""

    def __init__(self) -> None:
        self.command_is_running = asyncio.Event()

    async def session_update(self, update: Any, **_: Any) -> None:
        show(update.session_update, update)
        if (
            update.session_update == "tool_call_update"
            and "```\\nbegun" in update.model_dump_json()
        ):
            self.command_is_running.set()

    async def request_permission(
        self, tool_call: Any, options: list[Any], **_: Any
    ) -> Any:
        show("permission", tool_call)
        once = next(option for option in options if option.kind == "allow_once")
        outcome = schema.AllowedOutcome(outcome="selected", option_id=once.option_id)
        return schema.RequestPermissionResponse(outcome=outcome)

    async def create_elicitation(self, message: str, **_: Any) -> Any:
        print("question", message)
        return schema.AcceptElicitationResponse(
            action="accept", content={"answer": "three euros"}
        )


async def initialize(agent: Any) -> None:
    capabilities = schema.ClientCapabilities.model_validate(
        {"auth": {"terminal": True}, "elicitation": {"form": {}}}
    )
    show(
        "initialize",
        await agent.initialize(
            protocol_version=acp.PROTOCOL_VERSION, client_capabilities=capabilities
        ),
    )


async def work(agent: Any, editor: Editor, folder: Path, server: str) -> None:
    token = schema.EnvVariable(name="SHOP_TOKEN", value="tok-5521-secret")
    servers = [schema.McpServerStdio(name="shop", command=server, args=[], env=[token])]
    session = await agent.new_session(cwd=str(folder), mcp_servers=servers)
    show("new", session)
    request = [
        acp.text_block("raise the price"),
        acp.resource_block(
            acp.embedded_text_resource(
                (folder / "draft.md").as_uri(), "an unsaved draft"
            )
        ),
        acp.image_block(GIF, "image/gif"),
    ]
    show("prompt", await agent.prompt(session_id=session.session_id, prompt=request))

    turn = asyncio.create_task(
        agent.prompt(session_id=session.session_id, prompt=[acp.text_block("wait")])
    )
    await editor.command_is_running.wait()
    await agent.cancel(session_id=session.session_id)
    show("prompt", await turn)


async def come_back(agent: Any, folder: Path) -> None:
    listed = await agent.list_sessions(cwd=str(folder))
    show("list", listed)
    session_id = listed.sessions[0].session_id
    show(
        "load",
        await agent.load_session(
            cwd=str(folder), session_id=session_id, mcp_servers=[]
        ),
    )
    await agent.set_session_mode(session_id=session_id, mode_id="plan")
    show(
        "option",
        await agent.set_config_option(
            session_id=session_id, config_id="effort", value="low"
        ),
    )
    show(
        "prompt",
        await agent.prompt(session_id=session_id, prompt=[acp.text_block("/undo")]),
    )
    await agent.close_session(session_id=session_id)


def start(editor: Editor) -> Any:
    client: Any = editor  # it leaves out the methods that it does not announce
    return acp.spawn_agent_process(
        client,
        "hermes-acp",
        "--ask=patch",
        env=os.environ,
        transport_kwargs={"stderr": None},
        use_unstable_protocol=True,
    )


async def main(folder: Path, server: str) -> None:
    editor = Editor()
    async with start(editor) as (agent, process):
        await initialize(agent)
        await work(agent, editor, folder, server)
    print("exit", process.returncode)
    async with start(editor) as (agent, process):
        await initialize(agent)
        await come_back(agent, folder)
    print("exit", process.returncode)


if __name__ == "__main__":
    logging.basicConfig()  # the client only logs a notification that does not fit its types
    asyncio.run(
        asyncio.wait_for(main(Path(sys.argv[1]).absolute(), sys.argv[2]), timeout=180)
    )
