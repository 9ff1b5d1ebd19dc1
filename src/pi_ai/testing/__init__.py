"""For testing code that calls models: cassettes, scripted replies and a pytest plugin.

pytest imports this package in every run, so it loads nothing until a name is used.
"""

from typing import TYPE_CHECKING

from pi_ai.lazy import lazy_exports

if TYPE_CHECKING:
    from pi_ai.testing.cassette import (
        Cassette as Cassette,
        CassetteMiss as CassetteMiss,
        UnusedRecordingWarning as UnusedRecordingWarning,
        use_cassette as use_cassette,
    )
    from pi_ai.testing.scripted import (
        APIS as APIS,
        Received as Received,
        ScriptedProvider as ScriptedProvider,
        call as call,
        cut as cut,
        fail as fail,
        fail_in_stream as fail_in_stream,
        respond as respond,
        say as say,
        stall as stall,
        stop as stop,
        think as think,
        usage as usage,
    )
    from pi_ai.testing.scripted_model import ScriptedModel as ScriptedModel
else:
    __getattr__, __dir__, __all__ = lazy_exports(
        __name__,
        {
            "cassette": "Cassette CassetteMiss UnusedRecordingWarning use_cassette",
            "scripted": "APIS Received ScriptedProvider "
            "call cut fail fail_in_stream respond say stall stop think usage",
            "scripted_model": "ScriptedModel",
        },
    )
