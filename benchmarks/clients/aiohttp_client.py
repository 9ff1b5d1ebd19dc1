import bare
import harness
import httpx
from httpx_aiohttp import AiohttpTransport

harness.run(lambda job: bare.connect(job, AiohttpTransport(limits=httpx.Limits(max_connections=10_000))))
