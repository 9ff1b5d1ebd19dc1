"""Every test in this folder runs once for each protocol, and none may have a request refused."""

import asyncio

import pytest

import pi_ai
from pi_ai.testing.scripted import APIS, ScriptedProvider


@pytest.fixture(params=APIS)
def api(request):
    return request.param


@pytest.fixture
def provider():
    with ScriptedProvider() as provider:
        yield provider
    assert provider.refusals == []


@pytest.fixture
def model(provider, api):
    return provider.model(api)


@pytest.fixture(scope="session")
def catalog():
    return pi_ai.Catalog(None)


@pytest.fixture
async def client(provider, catalog):
    async with pi_ai.Client(catalog=catalog, api_key=provider.api_key, max_retries=0) as client:
        yield client


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the code under test asked to sleep for. No time passes."""
    asked, sleep = [], asyncio.sleep

    async def note(seconds):
        if seconds:
            asked.append(seconds)
        await sleep(0)

    monkeypatch.setattr(asyncio, "sleep", note)
    return asked
