"""Generated histories, everyday and damaged, and what a request made from one must and must not hold.

A plan is a list of small values, which shrinks well. `History` acts it out. Assistant turns are really streamed from
the scripted provider, so their ids and signatures are stored as the library stores them. Everything that carries
meaning holds a unique mark such as `<user 3>`, which can be looked for in a request whatever was done around it.
"""

import base64
from typing import NamedTuple

from hypothesis import strategies as st

import pi_ai
from pi_ai.testing.scripted import call, say, think
from tests.conformance.samples import PNG, READ

SURROGATE = "\ud83d"
SVG = pi_ai.ImageContent(data=base64.b64encode(b"<svg/>").decode(), mime_type="image/svg+xml")

# A reply is spelled with a letter a block: Text, Call, signed thinKing, Redacted thinking, Signed but empty thinking.
SHAPES = ["T", "C", "KT", "KC", "TC", "CC", "KTCC", "KCCC", "RT", "RC", "KRC", "KTKC", "KCKC", "CT", "K", "TK", ""]
SHAPES += ["ST", "SC", "TKC"]
IDS = {
    "as issued": None,
    "counted in the turn": lambda turn, n: f"call_{n}",
    "kimi": lambda turn, n: f"functions.read:{n}",
    "long item id": lambda turn, n: f"call_{turn}|fc_{'x+/=' * 110}{n}",
    "signature inside": lambda turn, n: f"call_{turn}{n}__thought__{'Cg+/' * 30}==",
    "empty": lambda turn, n: "",
    "all the same": lambda turn, n: "toolu_01",
    "same once cleaned": lambda turn, n: "a" + "._:"[n] + "b",
    "same once shortened": lambda turn, n: f"{'a' * 70}{turn}{n}",
    "not ascii": lambda turn, n: f"调用{SURROGATE}{n}\n",
}
NAMES = ["read", "", "x" * 300, "functions.read", "read file", "read<|channel|>commentary", "lire_é", "1st", "read\n"]
PROMPTS = ["text", "image", "image alone", "svg", "surrogate", "blank block", "empty", "blank", "no blocks"]
RESULTS = ["text", "image", "error", "error image", "missing", "silent", "empty error", "blank", "svg", "surrogate"]
RESULTS += ["image alone", "twice", "late"]
ENDINGS = ["complete", "aborted", "error", "length"]
DAMAGE = [
    "none",
    "unsigned",
    "surrogates",
    "empty key",
    "blank blocks",
    "blank text",
    "results reversed",
    "half a call",
]
ASIDES = ["orphan result", "orphan with a used id", "new section", "blank section", "new tool", "odd tool", "tool gone"]


class Prompt(NamedTuple):
    kind: str


class Answer(NamedTuple):
    speaker: int
    shape: str
    results: tuple[str, str, str]
    ending: str
    ids: str
    name: str
    damage: str


class Aside(NamedTuple):
    kind: str


def mostly_first(choices):
    """Each oddity is rare enough that sound turns stand between the damaged ones."""
    choices = list(choices)
    return st.sampled_from(choices[:1] * len(choices) + choices[1:])


prompts = st.builds(Prompt, mostly_first(PROMPTS))
answers = st.builds(
    Answer,
    st.integers(0, 2),
    st.sampled_from(SHAPES),
    st.tuples(*[mostly_first(RESULTS)] * 3),
    *map(mostly_first, (ENDINGS, IDS, NAMES, DAMAGE)),
)
asides = st.builds(Aside, st.sampled_from(ASIDES))
moves = st.sampled_from([prompts, prompts, answers, answers, answers, answers, asides]).flatmap(lambda move: move)
plans = st.lists(moves, min_size=1, max_size=8)


def text(words):
    return pi_ai.TextContent(text=words)


def script(shape, turn):
    steps = {
        "T": lambda n: say(f"<say {turn}.{n}>"),
        "K": lambda n: think(f"<thought {turn}.{n}>"),
        "S": lambda n: think(),
        "R": lambda n: think(redacted=True),
        "C": lambda n: call("read", {"path": f"<call {turn}.{n}>"}),
    }
    return [steps[letter](n) for n, letter in enumerate(shape)]


class History:
    """The messages of a plan. `speak(model, shape, turn)` gives a reply and the signatures that were issued with it."""

    def __init__(self, plan, speakers, speak):
        self.messages = []
        self.in_order = []
        """Marks of user text, completed answers, answered calls and their results."""
        self.anywhere = []
        """Marks that must arrive, but whose place a repair may choose."""
        self.left_out = []
        self.images = []
        self.pairs = []
        """For each sound call: its mark, and its result's mark if that has one."""
        self.thoughts = []
        """Each with its model."""
        self.signatures = []
        """Each with its model, and whether it must go back to that model."""
        self._speakers, self._speak = speakers, speak
        for turn, move in enumerate(plan):
            {Prompt: self._prompt, Answer: self._answer, Aside: self._aside}[type(move)](move, turn)

    def _image(self, *, expected=True):
        data = base64.b64encode(base64.b64decode(PNG) + b"%d" % len(self.messages)).decode()
        if expected:
            self.images.append(data)
        return pi_ai.ImageContent(data=data, mime_type="image/png")

    def _content(self, kind, mark, *, expected=True):
        """The blocks of a prompt or a result. Only some kinds hold the mark."""
        match kind:
            case "image" | "error image":
                return [text(mark), self._image(expected=expected)]
            case "image alone":
                return [self._image(expected=expected)]
            case "svg":
                return [SVG, text(mark)]
            case "surrogate":
                return [text(mark + SURROGATE)]
            case "blank block":
                return [text(""), text(mark), text(" \n")]
            case "empty" | "empty error":
                return [text("")]
            case "blank":
                return [text(" \n")]
            case "no blocks" | "silent":
                return []
        return [text(mark)]

    def _prompt(self, prompt, turn):
        mark = f"<user {turn}>"
        content = mark if prompt.kind == "text" else self._content(prompt.kind, mark)
        self.messages.append(pi_ai.UserMessage(content=content, timestamp=0))
        if mark in self.messages[-1].text:
            self.in_order.append(mark)

    def _aside(self, aside, turn):
        match aside.kind:
            case "new section":
                self._add_system(sections={f"s{turn}": f"<section {turn}>{SURROGATE}"})
                self.anywhere.append(f"<section {turn}>")
            case "blank section":
                self._add_system(content=" ", sections={"blank": "\n"})
            case "new tool":
                self._add_system(tools_added=[READ.model_copy(update={"name": f"tool{turn}"})])
            case "odd tool":
                self._add_system(tools_added=[pi_ai.Tool(name=NAMES[turn + 1], description=SURROGATE)])
            case "tool gone":
                self._add_system(tools_removed=[{"name": "read"}])
            case _:
                call_id = "call_0" if "used id" in aside.kind else f"gone_{turn}"
                self._add_result(pi_ai.ToolCall(id=call_id, name="read", arguments={}), [text("orphan")])

    def _add_system(self, **fields):
        self.messages.append(pi_ai.SystemMessage(timestamp=0, **fields))

    def _add_result(self, call, content, *, is_error=False):
        fields = {"tool_call_id": call.id, "tool_name": call.name, "is_error": is_error, "timestamp": 0}
        self.messages.append(pi_ai.ToolResultMessage(content=content, **fields))

    def _answer(self, answer, turn):
        speaker = self._speakers[answer.speaker]
        spoken, signatures = self._speak(speaker, answer.shape, turn)
        message = damaged(spoken, answer, turn)
        self.messages.append(message)
        intact = not message.failed and message.content == spoken.content and answer.shape[-1:] != "K"
        self.signatures += [(speaker, signature, intact) for signature in signatures]

        fates = dict(zip((call.arguments["path"] for call in message.tool_calls), answer.results, strict=False))
        for block in message.content:
            if block.type == "text" and block.text.strip():
                (self.left_out if message.failed else self.in_order).append(block.text.rstrip(SURROGATE))
            elif block.type == "thinking" and not block.redacted and block.thinking and not message.failed:
                self.thoughts.append((speaker, block.thinking.rstrip(SURROGATE)))
            elif block.type == "toolCall" and message.failed:
                self.left_out.append(block.arguments["path"])
            elif block.type == "toolCall" and fates[block.arguments["path"]] != "missing":
                # Most protocols carry a turn's text ahead of its calls, whatever order the model chose.
                (self.anywhere if "CT" in answer.shape else self.in_order).append(block.arguments["path"])
        self._results(message, answer, turn)

    def _results(self, message, answer, turn):
        batch = list(zip(message.tool_calls, answer.results, strict=False))
        # Calls that share an id can be told apart only by position, so their results come one each and in order.
        distinct = len({call.id for call, _ in batch}) == len(batch)
        shuffled = distinct and answer.damage == "results reversed"
        late = []
        for tool_call, kind in reversed(batch) if shuffled else batch:
            kind = "text" if not distinct and kind in ("missing", "twice", "late") else kind
            call_mark = tool_call.arguments["path"]
            mark = call_mark.replace("call", "result")
            if kind == "late":
                late.append((tool_call, mark))
            elif kind != "missing":
                content = self._content(kind, mark, expected=not (message.failed or shuffled))
                self._add_result(tool_call, content, is_error="error" in kind)
                marked = mark in self.messages[-1].text
                if marked and not message.failed:
                    (self.anywhere if shuffled else self.in_order).append(mark)
                if answer.name == "read" and not message.failed:
                    self.pairs.append((call_mark, mark if marked else ""))
                if kind == "twice":
                    self._add_result(tool_call, [text("again")])
        if late:
            self._prompt(Prompt("text"), turn)
        for tool_call, mark in late:
            self._add_result(tool_call, [text(mark)])
            if not message.failed:
                self.anywhere.append(mark)


def damaged(message, answer, turn):
    calls = message.tool_calls
    blocks = []
    for block in message.content:
        changes = block_damage(block, answer.damage)
        if block.type == "toolCall":
            new_id = IDS[answer.ids]
            changes |= {"name": answer.name, "id": new_id(turn, calls.index(block)) if new_id else block.id}
        blocks.append(block.model_copy(update=changes))
    if answer.damage == "blank blocks":
        blocks = [text(""), *blocks, text("\n\n")]
    stop_reason = message.stop_reason if answer.ending == "complete" else answer.ending
    return message.model_copy(update={"content": blocks, "stop_reason": stop_reason})


def block_damage(block, damage):
    match damage, block.type:
        case "unsigned", "thinking":
            return {"thinking_signature": None}
        case "unsigned", "toolCall":
            return {"thought_signature": None}
        case "surrogates", "text" if block.text:
            return {"text": block.text + SURROGATE}
        case "surrogates", "thinking":  # No provider signs half a character.
            return {"thinking": block.thinking and block.thinking + SURROGATE, "thinking_signature": None}
        case "surrogates", "toolCall":
            return {"arguments": block.arguments | {SURROGATE: [SURROGATE]}}
        case "empty key", "toolCall":
            return {"arguments": block.arguments | {"": 1, "deep": [{"": 2}]}}
        case "half a call", "toolCall":
            return {"arguments_error": "The arguments were cut off."}
        case "blank text", "text":
            return {"text": " "}
    return {}
