"""What every Python client does with the file of jobs that its argument names. pi_client.mjs does the same.

A job is a model, a key and a context in Pi's JSON, a number of calls, and whether to make them together. A client's
`connect(job)` does what a program would do once, and gives the function that makes one streamed call. That function
returns the text joined from the deltas, or the `content` argument of the tool call.
"""

import asyncio
import json
import sys
import time


def run(connect):
    async def work():
        for job in _jobs():
            ask = connect(job)
            started_s = time.process_time()
            if job["together"]:
                results = await asyncio.gather(*(ask() for _ in range(job["calls"])))
            else:
                results = [await ask() for _ in range(job["calls"])]
            _report(started_s, results)

    asyncio.run(work())


def run_sync(connect):
    for job in _jobs():
        ask = connect(job)
        started_s = time.process_time()
        _report(started_s, [ask() for _ in range(job["calls"])])


def _jobs():
    with open(sys.argv[1], "rb") as file:  # noqa: PTH123  # pathlib would be charged to the client.
        return json.load(file)


def _report(started_s, results):
    print(json.dumps({"cpuMs": (time.process_time() - started_s) * 1000, "results": results}))
