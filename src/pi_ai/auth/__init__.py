"""Credentials: where a key comes from, how it is renewed and how it goes on a request.

Signing in is in `pi_ai.auth.login`, which a plain call never loads.
"""

from pi_ai.auth.access import Access, Credential
from pi_ai.auth.credentials import Credentials

__all__ = ["Access", "Credential", "Credentials"]
