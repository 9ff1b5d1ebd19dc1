"""However a reply is stopped, it stops at once and leaves no task and no connection behind."""

import asyncio

import pytest

from pi_ai.testing.scripted import call, fail, say, stall, think
from tests.conformance.samples import ASK

STALLS = {
    "before headers": ([stall(before_headers=True)], ""),
    "after headers": ([stall()], ""),
    "after text": (["Once upon", stall()], "Once upon"),
}
at_every_stall = pytest.mark.parametrize(("steps", "text"), STALLS.values(), ids=STALLS)


async def assert_nothing_is_left(provider):
    """The client is still open here, so it is the stopping that must have closed the connection."""
    await provider.until(lambda: provider.open_connections == 0)
    assert asyncio.all_tasks() == {asyncio.current_task()}


async def stalled(provider, reply, text):
    """A task that is reading the reply, once it has read all that there is."""
    task = asyncio.create_task(reply.result())
    await provider.until(lambda: provider.open_responses)
    while reply.message.text != text:
        await asyncio.sleep(0)
    return task


async def test_abort_works_at_every_event(provider, client, model):
    provider.always(think("Let me ", "see."), say("One ", "moment."), call("read", {"path": "a"}), "The end", stall())
    for position in range(100):
        events = []
        async with client.stream(model, ASK) as reply:
            async for event in reply:
                if len(events) == position:
                    reply.abort()
                events.append(event)
        assert (events[-1].type, events[-1].reason, reply.message.stop_reason) == ("error", "aborted", "aborted")
        assert reply.message.text == "".join(event.delta for event in events if event.type == "text_delta")
        assert reply.message.failure is None
        await assert_nothing_is_left(provider)
        if getattr(events[position], "delta", None) == "The end":
            break
    assert {"thinking_delta", "text_delta", "toolcall_delta"} <= {event.type for event in events}


@at_every_stall
async def test_abort_ends_a_stalled_reply_and_keeps_its_text(provider, client, model, steps, text):
    provider.will(steps)
    reply = client.stream(model, "Hi")
    task = await stalled(provider, reply, text)
    reply.abort()
    message = await task
    assert (message.stop_reason, message.text) == ("aborted", text)
    await assert_nothing_is_left(provider)


@at_every_stall
async def test_the_callers_cancellation_passes_through(provider, client, model, steps, text):
    provider.will(steps)
    task = await stalled(provider, client.stream(model, "Hi"), text)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    await assert_nothing_is_left(provider)


async def test_a_cancellation_is_not_swallowed_by_an_abort_at_the_same_moment(provider, client, model):
    provider.will(stall())
    reply = client.stream(model, "Hi")
    task = await stalled(provider, reply, "")
    reply.abort()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


async def test_abort_before_the_start_sends_nothing(provider, client, model):
    reply = client.stream(model, "Hi")
    reply.abort()
    assert (await reply.result()).stop_reason == "aborted"
    assert provider.requests == []


async def test_abort_after_the_end_changes_nothing(provider, client, model):
    provider.will("Hello")
    reply = client.stream(model, "Hi")
    await reply.result()
    reply.abort()
    assert (reply.message.stop_reason, reply.message.text) == ("stop", "Hello")


async def test_abort_ends_the_wait_for_a_retry(provider, client, model):
    provider.will(fail("rate_limit", headers={"retry-after": "3600"}))
    reply = client.stream(model, "Hi", max_retries=1, max_retry_delay_s=None)
    task = asyncio.create_task(reply.result())
    while not reply.message.failure:
        await asyncio.sleep(0)
    reply.abort()
    assert (await task).stop_reason == "aborted"
    assert len(provider.requests) == 1


async def test_break_releases_the_connection(provider, client, model):
    provider.will("Once upon", stall())
    async for event in client.stream(model, "Hi"):
        if event.type == "text_delta":
            break
    await assert_nothing_is_left(provider)


async def test_an_exception_in_the_consumer_releases_the_connection(provider, client, model):
    provider.will("Once upon", stall())
    with pytest.raises(ZeroDivisionError):
        async with client.stream(model, "Hi") as reply:
            async for _ in reply:
                raise ZeroDivisionError
    await assert_nothing_is_left(provider)
