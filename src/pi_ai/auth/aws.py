"""The AWS credential chain and Signature Version 4, both by botocore."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import botocore.session
import httpx
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.exceptions import BotoCoreError, ClientError, ConnectionError

from pi_ai.auth.access import Signer, auth_error, header_value
from pi_ai.failure import FailureKind


@contextmanager
def _unlogged() -> Iterator[None]:
    """At debug level, botocore logs the text that it signs, which has the session token in it."""
    logger, drop = logging.getLogger("botocore.auth"), lambda _: False
    logger.addFilter(drop)
    try:
        yield
    finally:
        logger.removeFilter(drop)


class AwsChain:
    def __init__(self, keys: tuple[str, str, str | None] | None, profile: str | None) -> None:
        self._keys = keys
        self._profile = profile
        self._credentials: Any = None
        self._lock = threading.Lock()

    def signer(self, region: str) -> tuple[Signer, tuple[str, ...]]:
        """A signer with fresh credentials, and the secrets among them. Blocks: a role or SSO goes to the network."""
        try:
            with self._lock:
                self._credentials = self._credentials or self._find()
            keys = self._credentials.get_frozen_credentials()
        except (BotoCoreError, ClientError, OSError, ValueError) as error:
            kind: FailureKind = "network" if isinstance(error, ConnectionError) else "auth"
            raise auth_error(f"Cannot get AWS credentials: {str(error).strip()}", kind) from None
        keys = keys._replace(
            access_key=header_value(keys.access_key, "the AWS access key id"),
            secret_key=header_value(keys.secret_key, "the AWS secret key"),
            token=keys.token and header_value(keys.token, "the AWS session token"),
        )

        async def sign(request: httpx.Request) -> None:
            # Proxies rewrite other headers, so only those that AWS requires are signed.
            required = {k: v for k, v in request.headers.items() if k in ("host", "content-type") or k[:6] == "x-amz-"}
            signed = AWSRequest(request.method, str(request.url), required, request.content)
            with _unlogged():
                SigV4Auth(keys, "bedrock", region).add_auth(signed)
            request.headers.update(dict(signed.headers))

        return sign, tuple(filter(None, (keys.secret_key, keys.token)))

    def _find(self) -> Any:
        session = botocore.session.Session(profile=self._profile)
        if self._keys:
            session.set_credentials(*self._keys)
        if credentials := session.get_credentials():
            return credentials
        raise auth_error(
            "No AWS credentials. Set AWS_BEARER_TOKEN_BEDROCK, AWS_PROFILE, or AWS_ACCESS_KEY_ID and "
            "AWS_SECRET_ACCESS_KEY."
        )
