"""An MCP server with no library behind it, which misbehaves on request. As a program, it speaks stdio.

Its argument is a JSON file: `tools` (more to list), `many` (how many to make up), `fault`, and `gate` (a file that must
exist before it answers). It notes its pid and every message beside that file.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
PAGE = 200


def tool(name, description="", **properties):
    return {"name": name, "description": description, "inputSchema": {"type": "object", "properties": properties}}


def text(value):
    return {"content": [{"type": "text", "text": value}]}


class Stub:
    def __init__(self, plan, notify):
        self.plan, self.notify = plan, notify
        self.tools = [
            tool("give", "Give back a result", result={"type": "object"}) | {"annotations": {"readOnlyHint": True}},
            tool("forecast", "Weather forecast for a city", city={"type": "string", "description": "Its name"}),
            *(tool(name) for name in ("hang", "crawl", "crash", "swap", "env", "log")),
            *plan.get("tools", ()),
            *(
                tool(f"job_{n}", f"Do chore{n} for you. " * 20, x={"type": "string"})
                for n in range(plan.get("many", 0))
            ),
        ]

    def answer(self, request):
        """The body of the response, or `None` for no response."""
        params = request.get("params", {})
        match request["method"]:
            case "initialize":
                offers = {"tools": {"listChanged": True}} | ({"resources": {}} if self.plan.get("resources") else {})
                about = {"serverInfo": {"name": "stub", "version": "1"}, "instructions": "Stub things.\nBe gentle."}
                return {"result": {"protocolVersion": "2025-06-18", "capabilities": offers, **about}}
            case "tools/list":
                start = int(params.get("cursor", 0))
                more = {"nextCursor": str(start + PAGE)} if start + PAGE < len(self.tools) else {}
                more = {"nextCursor": "0"} if self.plan.get("fault") == "endless list" else more
                return {"result": {"tools": self.tools[start : start + PAGE], **more}}
            case "tools/call":
                result = self.call(params["name"], params.get("arguments", {}), params["_meta"]["progressToken"])
                return result and {"result": result}
            case "resources/list":
                return {"result": {"resources": [{"uri": "note://a", "name": "A"}, {"uri": "ui://app", "name": "App"}]}}
            case "resources/read":
                uri = params["uri"]
                return {"result": {"contents": [{"uri": uri, "text": "A note"}, {"uri": uri, "blob": "AAEC"}]}}
        return {"error": {"code": -32601, "message": "no such method"}}

    def call(self, name, arguments, token):
        match name:
            case "give":
                return arguments["result"]
            case "hang":
                self.notify("notifications/progress", progressToken=token, progress=0, message="hanging")
                return None
            case "crawl":
                for step in range(12):
                    self.notify("notifications/progress", progressToken=token, progress=step)
                    time.sleep(0.15)
            case "crash":
                print(f"bad key {os.environ.get('KEY')}", file=sys.stderr, flush=True)
                os._exit(3)
            case "swap":
                self.tools = [tool("fresh"), *(each for each in self.tools if each["name"] != "forecast")]
                self.notify("notifications/tools/list_changed")
            case "env":
                return text(json.dumps({"cwd": str(Path.cwd()), "args": sys.argv[2:], **os.environ}))
            case "log":
                self.notify("notifications/message", level="info", data=f"using {os.environ.get('KEY')}\nforged")
        return text(f"{name} ran")


def main(file):
    plan, lock = json.loads(file.read_text()), threading.Lock()
    fault = plan.get("fault")

    def send(**message):
        with lock:
            print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

    def serve(request):
        if (body := stub.answer(request)) is not None:
            send(id=request["id"], **body)

    def flood(stream, data):
        while True:
            stream.buffer.write(data)

    stub, pids = Stub(plan, lambda method, **params: send(method=method, params=params)), [os.getpid()]
    if fault == "stubborn":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        pids.append(subprocess.Popen(["sleep", "100"]).pid)
    file.with_suffix(".pids").write_text(json.dumps(pids))
    print("Starting up \x1b[31m", flush=True)
    print("a line for stderr", file=sys.stderr, flush=True)
    if fault == "stderr flood":
        threading.Thread(target=flood, args=(sys.stderr, b"noise\n" * 9999), daemon=True).start()
    elif fault in ("stdout flood", "endless line"):
        flood(sys.stdout, (b"noise\n" if fault == "stdout flood" else b"x") * 99999)
    while "gate" in plan and not Path(plan["gate"]).exists():
        time.sleep(0.01)
    for line in sys.stdin:
        with file.with_suffix(".log").open("a") as log:
            log.write(line)
        if "id" in (request := json.loads(line)):
            threading.Thread(target=serve, args=(request,), daemon=True).start()
    if fault == "stubborn":
        time.sleep(100)
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
