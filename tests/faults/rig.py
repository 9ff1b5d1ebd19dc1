"""The real command in a project of its own, and the means to make things go wrong around it."""

import json
import resource
import socketserver
import subprocess
import threading
from contextlib import contextmanager, suppress

import psutil

from tests.command import run_pi, start_pi

MEMORY_CAP = {"RLIMIT_AS": 1 << 30}


def limited(**limits):
    """A `preexec_fn` that sets resource limits."""

    def apply():
        for name, value in limits.items():
            resource.setrlimit(getattr(resource, name), (value, value))

    return apply


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Rig:
    def __init__(self, provider, project, agent_dir):
        self.provider, self.project, self.agent_dir = provider, project, agent_dir
        self.use_model()

    def use_model(self, api="openai-completions", **fields):
        model = self.provider.model(api, **fields)
        self.provider.write_models_json(self.agent_dir, [model])
        self.flags = ["--model", model.ref]
        self.configure()

    def configure(self, **settings):
        settings = {"retry": {"baseDelayMs": 1}} | settings
        (self.agent_dir / "settings.json").write_text(json.dumps(settings))

    def run(self, *words, cwd=None, **options):
        done = run_pi(*self.flags, *words, cwd=cwd or self.project, **options)
        assert b"Traceback" not in done.stderr, done.stderr.decode()
        return done

    def refuses(self, *words, **options):
        """The error, which must be short and be all that is printed."""
        done = self.run(*words, **options)
        assert (done.returncode, done.stdout) == (1, b""), done.stderr
        assert len(done.stderr) < 2000 and b"Error:" not in done.stderr, done.stderr[:2000]
        return done.stderr.decode()

    @contextmanager
    def running(self, *words, **options):
        with start_pi(*self.flags, *words, cwd=self.project, **{"stdin": subprocess.DEVNULL} | options) as process:
            try:
                yield process
            finally:
                process.kill()

    def results(self, *calls, words=(), **options):
        """What the model is told when it makes these calls in one reply."""
        self.provider.will(*calls).will("done")
        done = self.run(*words, "go", **options)
        assert done.stdout == b"done\n", done.stderr
        return [result.text for result in self.provider.requests[-1].results]

    def resume(self, *words):
        """The request that continuing the session makes."""
        self.provider.will("resumed")
        done = self.run(*(words or ["-c"]), "again")
        assert done.stdout == b"resumed\n", done.stderr
        return self.provider.requests[-1]

    def pids(self, name="pids"):
        """Wait until a command has put this file in place, and give the numbers in it."""
        self.provider.wait_for((self.project / name).exists)
        return list(map(int, (self.project / name).read_text().split()))

    @property
    def session(self):
        (path,) = self.agent_dir.glob("sessions/*/*.jsonl")
        return path

    def stored(self, role):
        entries = map(json.loads, self.session.read_bytes().splitlines())
        return [entry["message"] for entry in entries if entry.get("message", {}).get("role") == role]


@contextmanager
def raw_server(reply):
    """The URL of a server that sends each client the bytes that `reply()` yields, and then hangs up."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            headers = dict(line.lower().partition(b":")[::2] for line in iter(self.rfile.readline, b"\r\n"))
            self.rfile.read(int(headers[b"content-length"]))
            with suppress(ConnectionError):
                for chunk in reply():
                    self.wfile.write(chunk)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def delta(finish=None, **fields):
    """One event of a Chat Completions stream."""
    choice = {"index": 0, "delta": fields, "finish_reason": finish}
    return b"data: %b\n\n" % json.dumps({"choices": [choice]}, ensure_ascii=False).encode()


HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n"
END = delta("stop") + b"data: [DONE]\n\n"
