import datetime
import uuid

import pytest

import pi_ai
from pi_ai import AssistantMessage, Context, TextContent, Tool, ToolCall, ToolResultMessage, UserMessage
from pi_ai.testing import APIS, CassetteMiss, ScriptedProvider, call, say, stop, use_cassette

KEY = ScriptedProvider.api_key


def after_a_tool(output, question="Run it", system="Be brief.", arguments=None):
    call_id = uuid.uuid4().hex
    asked = ToolCall(id=call_id, name="bash", arguments=arguments or {"command": "make"})
    messages = [
        UserMessage(content=question),
        AssistantMessage(content=[asked], stop_reason="toolUse"),
        ToolResultMessage(tool_call_id=call_id, tool_name="bash", content=[TextContent(text=output)]),
    ]
    return Context(system_prompt=system, messages=messages, tools=[Tool(name="bash")])


async def record(tape, context, api="openai-completions", *, settings=None, **options):
    with ScriptedProvider() as provider, use_cassette(tape, **settings or {}):
        model = provider.will("Recorded").model(api)
        (await pi_ai.complete(model, context, api_key=KEY, **options)).raise_for_failure()
    return model.model_copy(update={"base_url": model.base_url.replace(provider.url, "http://localhost:1")})


async def replay(tape, model, context, *, settings=None, **options):
    with use_cassette(tape, "none", **settings or {}):
        return (await pi_ai.complete(model, context, **options)).text


@pytest.mark.parametrize("api", APIS)
async def test_a_cassette_survives_another_port_day_session_and_timing(api, tape):
    before = after_a_tool("Ran 2 tests in 0.031s at 10:15:02, took 12 ms", system="Today is 2025-03-01.")
    after = after_a_tool("Ran 2 tests in 11.2s at 23:01:59, took 140 ms", system="Today is 2026-11-30.")
    model = await record(tape, before, api, session_id="one")
    assert await replay(tape, model, after, session_id="two") == "Recorded"


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(
    "changed",
    [
        after_a_tool("1 failed", "What happened on 1969-07-20?"),
        after_a_tool("2 passed", "What happened on 1989-11-09?"),
        after_a_tool("2 passed", "What happened on 1969-07-20?", system="Be wordy."),
        after_a_tool("2 passed", "What happened on 1969-07-20?", arguments={"command": "make", "id": "7"}),
    ],
)
async def test_a_change_of_meaning_is_a_miss(api, changed, tape):
    model = await record(tape, after_a_tool("2 passed", "What happened on 1969-07-20?"), api)
    with pytest.raises(CassetteMiss):
        await replay(tape, model, changed)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Full output: /tmp/pi-bash-0a1b2c3d4e5f.log", "Full output: /var/folders/zz/ab_12/T/pi-bash-99ffee001122.log"),
        ("/tmp/pytest-of-ann/pytest-3/test_a0/x", "/tmp/pytest-of-bob/pytest-41/popen-gw2/test_a0/x"),
        ("===== 1 passed in 0.03s =====", "==== 1 passed in 12.50s ====="),
        ("-rw-r--r-- 1 a a 5 Jan  2 15:45 a.txt", "-rw-r--r-- 1 a a 5 Nov 28 09:01 a.txt"),
        ("Sat Jan  2 15:45:33 UTC 2027", "Mon Mar 15 01:02:03 CEST 2028"),
        ("Today is Monday, March 3, 2025", "Today is Friday, November 28, 2031"),
        ("Current time: 9:15 AM", "Current time: 11:02 PM"),
        ("made at 2025-03-01T10:00:00Z", "made at 2026-01-09T11:02:03.5Z"),
        (f"job {uuid.UUID(int=1)}", f"job {uuid.UUID(int=2)}"),
        ("real\t0m0.003s", "real\t0m1.250s"),
        ("<Cart object at 0x7f3a2c1d5e50>", "<Cart object at 0x10a3b5e50>"),
        ('File "/usr/lib/python3.11/json/a.py"', 'File "/opt/py/lib/python3.13/json/a.py"'),
    ],
)
async def test_what_tools_print_about_the_machine_does_not_count(before, after, tape):
    model = await record(tape, after_a_tool(before))
    assert await replay(tape, model, after_a_tool(after)) == "Recorded"


async def test_todays_date_in_a_question_moves_with_the_day(tape):
    today = datetime.date.today().isoformat()
    model = await record(tape, f"It is {today}. Plan my day.")
    tape.write_text(tape.read_text().replace(today, "2020-02-02"))
    assert await replay(tape, model, f"It is {today}. Plan my day.") == "Recorded"


@pytest.mark.parametrize("api", APIS)
async def test_paths_in_replies_move_to_the_new_folder_however_they_were_split(api, provider, tmp_path, monkeypatch):
    old, new, tape = tmp_path / "old place", tmp_path / "nëw", tmp_path / "tape.yaml"
    provider.will(say(*f"See {old}/a.py"), call("read", {"path": f"{old}/a.py"}))
    for folder in (old, new):
        folder.mkdir()
        monkeypatch.chdir(folder)
        with use_cassette(tape):
            reply = await pi_ai.complete(provider.model(api), f"I am in {folder}.", api_key=KEY)
        assert (reply.text, reply.tool_calls[0].arguments) == (f"See {folder}/a.py", {"path": f"{folder}/a.py"})
    assert "old place" not in tape.read_text()


async def test_a_folder_with_a_non_ascii_name_is_found_in_escaped_arguments(provider, tmp_path, monkeypatch):
    provider.will(call("read", {"path": f"{tmp_path}/ünï/a.py"}))
    for folder in (tmp_path / "ünï", tmp_path / "plain"):
        folder.mkdir()
        monkeypatch.chdir(folder)
        with use_cassette(tmp_path / "tape.yaml"):
            reply = await pi_ai.complete(provider.model(), "Hi", api_key=KEY)
        assert reply.tool_calls[0].arguments == {"path": f"{folder}/a.py"}


async def test_your_own_variables_and_patterns(tape):
    settings = {"ignore": [r"build #\d+"]}
    model = await record(tape, "Ticket T-1 of build #5", settings=settings | {"variables": {"ticket": "T-1"}})
    again = settings | {"variables": {"ticket": "T-22"}}
    assert await replay(tape, model, "Ticket T-22 of build #61", settings=again) == "Recorded"
    assert await replay(tape, model, "Anything", settings={"in_order": True}) == "Recorded"


async def test_options_and_models_count(tape):
    model = await record(tape, "Hi", max_tokens=100)
    with pytest.raises(CassetteMiss, match=r"- 100\n.*\+ 200"):
        await replay(tape, model, "Hi", max_tokens=200)
    with pytest.raises(CassetteMiss, match=r"\+ other/"):
        await replay(tape, model.model_copy(update={"provider": "other"}), "Hi", max_tokens=100)


async def test_a_miss_shows_a_short_diff_against_the_nearest_request(provider, tape):
    essay = "\n".join(f"Line {n} " + "word " * 50 for n in range(500))
    with use_cassette(tape):
        for prompt in ("Something else", essay, "A third"):
            await pi_ai.complete(provider.will("Ok").model(), prompt, api_key=KEY)
    with pytest.raises(CassetteMiss) as miss:
        await replay(tape, provider.model(), essay.replace("Line 250 ", "Line \x1b[2J "))
    text = str(miss.value)
    assert "call 2" in text
    assert "messages[0].content" in text
    assert "- Line 250" in text
    assert r"+ Line \x1b[2J" in text
    assert len(text) < 700


@pytest.mark.parametrize(
    ("part", "before", "after"),
    [
        ("question", f"Cancel order {uuid.UUID(int=1)}", f"Cancel order {uuid.UUID(int=2)}"),
        ("question", "Who was in at 2020-01-01 10:00:00?", "Who was in at 2021-05-05 23:00:00?"),
        ("question", "Who ran 100 m in 9.58s?", "Who ran 100 m in 9.69s?"),
        ("question", "Sum up /tmp/customers.csv", "Sum up /tmp/suppliers.csv"),
        ("system", "Wait 5 seconds.", "Wait 30 seconds."),
        ("output", '{"due": "2024-03-01"}', '{"due": "2024-04-01"}'),
        ("output", "Due on March 1, 2024", "Due on April 2, 2024"),
        ("output", "It opens at 09:00", "It opens at 10:30"),
        ("output", "timeout = 5s", "timeout = 60s"),
    ],
)
async def test_a_value_that_only_looks_like_the_machines_counts(part, before, after, tape):
    model = await record(tape, after_a_tool(**{"output": "Ok", part: before}))
    with pytest.raises(CassetteMiss):
        await replay(tape, model, after_a_tool(**{"output": "Ok", part: after}))


async def test_two_variables_are_not_each_other(tape):
    settings = {"variables": {"payer": "Ann", "payee": "Bob"}}
    model = await record(tape, "Ann pays Bob", settings=settings)
    with pytest.raises(CassetteMiss):
        await replay(tape, model, "Bob pays Ann", settings=settings)


@pytest.mark.parametrize("api", [api for api in APIS if api != "pi-messages"])  # That one takes no schema.
async def test_the_field_names_of_an_output_schema_count(api, tape):
    before, after = ({"type": "object", "properties": {"id": {"type": kind}}} for kind in ("string", "integer"))
    model = await record(tape, "Hi", api, output_schema=before)
    with pytest.raises(CassetteMiss):
        await replay(tape, model, "Hi", output_schema=after)


@pytest.mark.parametrize("api", ["anthropic-messages", "google-generative-ai"])
async def test_a_reply_that_was_cut_off_does_not_answer_a_higher_limit(api, provider, tape):
    model = provider.will("Once", stop("length")).model(api)
    with use_cassette(tape):
        await pi_ai.complete(model, "Hi", api_key=KEY, max_tokens=2000)
    assert await replay(tape, model, "Hi", max_tokens=2000) == "Once"
    with pytest.raises(CassetteMiss, match="output limit"):
        await replay(tape, model, "Hi", max_tokens=4000)
