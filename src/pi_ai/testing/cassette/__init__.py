"""Record model calls to a file in vcrpy's format, and replay them with no network and no key."""

from pi_ai.testing.cassette.deck import Cassette, CassetteMiss, UnusedRecordingWarning, use_cassette

__all__ = ["Cassette", "CassetteMiss", "UnusedRecordingWarning", "use_cassette"]
