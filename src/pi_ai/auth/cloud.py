"""Bedrock and Vertex, whose address depends on the account and whose credentials may come from the cloud's own chain.

The vendors' libraries are extras. They are slow to import and they block, so they are loaded and used in a thread.
"""

import asyncio
import os
import re
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from pi_ai.auth import endpoints
from pi_ai.auth.access import Access, auth_error
from pi_ai.model import Model
from pi_ai.userfiles import read_text

if TYPE_CHECKING:
    from pi_ai.auth.aws import AwsChain
    from pi_ai.auth.google import GoogleChain

_BEDROCK_URL = "https://bedrock-runtime.{region}.amazonaws.com"
_DEFAULT_REGION = "us-east-1"
# An inference profile, named by the prefix of the model's id, is served only from the regions of its own area.
_AREA_REGIONS = {"eu": "eu-central-1", "apac": "ap-northeast-1", "jp": "ap-northeast-1", "au": "ap-southeast-2"}
_AWS_SOURCES = (
    "AWS_PROFILE",
    "AWS_ACCESS_KEY_ID",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
)
_AWS_IDENTITY = ("AWS_PROFILE", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")


class Clouds:
    """Keeps a chain for each identity, as each caches its own short-lived credentials."""

    def __init__(self) -> None:
        self._aws: dict[tuple[str | None, ...], AwsChain] = {}
        self._google: dict[str | None, GoogleChain] = {}

    def configured(self, api: str, env: Mapping[str, str]) -> bool:
        """Whether the user has pointed at this cloud. A machine's own role cannot be seen without the network."""
        if api != "google-vertex":
            return any(env.get(name) for name in _AWS_SOURCES)
        gcloud = Path(env.get("CLOUDSDK_CONFIG") or "~/.config/gcloud").expanduser()
        file = env.get("GOOGLE_APPLICATION_CREDENTIALS") or gcloud / "application_default_credentials.json"
        return bool(env.get("GOOGLE_CLOUD_LOCATION")) and Path(file).is_file()

    async def access(self, model: Model, env: Mapping[str, str], *, ambient: bool) -> Access:
        """The model at its complete URL and, if `ambient`, the cloud's credentials for it."""
        return await (self._vertex if model.api == "google-vertex" else self._bedrock)(model, env, ambient)

    async def _bedrock(self, model: Model, env: Mapping[str, str], ambient: bool) -> Access:
        url = model.base_url or _BEDROCK_URL
        if url == _BEDROCK_URL:
            url = env.get("AWS_ENDPOINT_URL_BEDROCK_RUNTIME") or url
        region = _region(url, model.id, env) if ambient or "{region}" in url else ""
        model = endpoints.relocated(model, endpoints.fill(url, model.provider, {**env, "AWS_REGION": region}), {})
        if not ambient:
            return Access(model, {})
        identity = tuple(env.get(name) or None for name in _AWS_IDENTITY)
        if identity not in self._aws:
            aws = await _extra("aws", model, "set AWS_BEARER_TOKEN_BEDROCK")
            self._aws.setdefault(identity, aws.AwsChain(_stored_keys(env), _stored_profile(env)))
        sign, secrets = await asyncio.to_thread(self._aws[identity].signer, region)
        return Access(model, {}, secrets, sign)

    async def _vertex(self, model: Model, env: Mapping[str, str], ambient: bool) -> Access:
        access, project = Access(model, {}), None
        if ambient:
            file = env.get("GOOGLE_APPLICATION_CREDENTIALS") or None
            if file not in self._google:
                google = await _extra("google", model, "set GOOGLE_CLOUD_API_KEY")
                self._google.setdefault(file, google.GoogleChain(file))
            access, project = await asyncio.to_thread(self._google[file].access, model)
            project = env.get("GOOGLE_CLOUD_PROJECT") or env.get("GCLOUD_PROJECT") or project
        if not endpoints.is_default_vertex_url(model.base_url):
            url = endpoints.fill(model.base_url, model.provider, env)
        elif ambient and not project:
            raise auth_error("Google's default credentials name no project. Set GOOGLE_CLOUD_PROJECT.")
        else:
            url = endpoints.vertex_url(project, model.provider, env)
        return Access(endpoints.relocated(model, url, {}), access.headers, access.secrets)


async def _extra(name: str, model: Model, alternative: str) -> ModuleType:
    try:
        return await asyncio.to_thread(import_module, f"pi_ai.auth.{name}")
    except ModuleNotFoundError:
        raise auth_error(
            f'No API key for "{model.provider}": {alternative}. To use the cloud\'s own credentials instead, '
            f"install the {name} extra: run `pip install '.[{name}]'` in a clone of this project."
        ) from None


def _stored_keys(env: Mapping[str, str]) -> tuple[str, str, str | None] | None:
    """IAM keys from a credential's `env`. botocore finds those of the process by itself."""
    key_id, secret = env.get("AWS_ACCESS_KEY_ID"), env.get("AWS_SECRET_ACCESS_KEY")
    if not key_id or not secret or key_id == os.environ.get("AWS_ACCESS_KEY_ID"):
        return None
    token = env.get("AWS_SESSION_TOKEN")
    return key_id, secret, None if token == os.environ.get("AWS_SESSION_TOKEN") else token


def _stored_profile(env: Mapping[str, str]) -> str | None:
    """The profile from a credential's `env`. Handing botocore that of the process would make it skip the keys there."""
    profile = env.get("AWS_PROFILE")
    return profile if profile and profile != os.environ.get("AWS_PROFILE") else None


def _region(url: str, model_id: str, env: Mapping[str, str]) -> str:
    """A signature must name the region of the host, and an ARN works only in its own."""
    host = re.search(r"\bbedrock-runtime(?:-fips)?\.([a-z0-9-]+)\.(?:vpce\.)?amazonaws\.com", url)
    if found := host or re.match(r"arn:aws[a-z-]*:bedrock:([a-z0-9-]+):", model_id):
        return found[1]
    chosen = env.get("AWS_REGION") or env.get("AWS_DEFAULT_REGION") or _profile_region(env)
    return (chosen or _AREA_REGIONS.get(model_id.partition(".")[0], _DEFAULT_REGION)).strip()


def _profile_region(env: Mapping[str, str]) -> str | None:
    """Read without botocore, because a bearer token must work where that is not installed."""
    import configparser

    path = Path(env.get("AWS_CONFIG_FILE") or "~/.aws/config").expanduser()
    config = configparser.RawConfigParser()
    try:
        config.read_string(read_text(path) or "")
    except configparser.Error:
        raise auth_error(f"{path} does not parse. Mend it, or set AWS_REGION.") from None
    profile = env.get("AWS_PROFILE") or "default"
    return config.get(f"profile {profile}", "region", fallback=config.get(profile, "region", fallback=None))
