"""Small upstream lists, a checkout to build in, and a JSON server on a port of its own."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from codegen.__main__ import main
from pi_ai.catalog import Catalog

REPOSITORY = Path(__file__).resolve().parents[2]


def upstream_model(model_id, **fields):
    usual = {"name": model_id, "tool_call": True, "modalities": {"input": ["text"], "output": ["text"]}}
    return {"id": model_id, **usual, "limit": {"context": 8000, "output": 1000}, **fields}


def upstream_provider(*models, **fields):
    usual = {"name": "Acme", "npm": "@ai-sdk/openai-compatible", "api": "https://acme.test/v1", "env": ["ACME_API_KEY"]}
    return {**usual, "models": {model["id"]: model for model in models}, **fields}


def router_model(model_id, **fields):
    return {
        "id": model_id,
        "name": model_id,
        "context_length": 9000,
        "architecture": {"input_modalities": ["text"], "output_modalities": ["text"]},
        "pricing": {"prompt": "0.000001", "completion": "0.000002"},
        "top_provider": {"max_completion_tokens": None},
        "supported_parameters": ["tools", "temperature"],
        **fields,
    }


class Checkout:
    """A folder with the real compat table and families, and no providers."""

    def __init__(self, root):
        self.root = root
        (root / "catalog/providers").mkdir(parents=True)
        for name in ("catalog/compat.yaml", "catalog/families.yaml"):
            (root / name).write_bytes((REPOSITORY / name).read_bytes())

    def run(self, *argv):
        return main(["--root", str(self.root), *map(str, argv)])

    def fetch(self, document, date="2026-01-01", source="models-dev"):
        path = self.root / f"download-{date}.json"
        path.write_text(json.dumps(document))
        return self.run("fetch", f"--{source}", path)

    def write(self, provider_id, text):
        (self.root / f"catalog/providers/{provider_id}.yaml").write_text(text, encoding="utf-8", newline="")

    def built(self):
        assert self.run("build") == 0
        return Catalog(data_dir=self.root / "src/pi_ai/catalog/data")


def configured(agent_dir, **providers):
    (agent_dir / "models.json").write_text(json.dumps({"providers": providers}))
    return Catalog(agent_dir)


@contextmanager
def json_server(routes):
    """Serves `routes[path]`: a value, bytes, a status, or a function of the request's JSON. Yields URL and requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            sent = self.rfile.read(int(self.headers.get("content-length", 0)))
            requests.append((self.path, self.headers))
            answer = routes.get(self.path.partition("?")[0], 404)
            answer = answer(json.loads(sent)) if callable(answer) else answer
            body = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
            self.send_response(answer if isinstance(answer, int) else 200)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
