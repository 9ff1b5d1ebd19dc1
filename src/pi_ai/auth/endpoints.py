"""Where a call goes: base URLs completed from the environment, with the conventions of Azure and Vertex."""

import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from pi_ai.auth.access import auth_error
from pi_ai.jsonio import JsonObject
from pi_ai.model import Model

_PLACEHOLDERS = {
    "account": "CLOUDFLARE_ACCOUNT_ID",
    "gateway": "CLOUDFLARE_GATEWAY_ID",
    "location": "GOOGLE_CLOUD_LOCATION",
    "region": "AWS_REGION",
    "resource": "AZURE_OPENAI_RESOURCE_NAME",
}
_PLACEHOLDER = r"\$?\{(\w+)\}"
_AZURE_URL = "https://{resource}.openai.azure.com/openai/v1"
_AZURE_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com", ".ai.azure.com")
_AZURE_ROOTS = ("", "/openai", "/openai/v1/responses")
_VERTEX_URL = "https://{location}-aiplatform.googleapis.com"
_VERTEX_GLOBAL_URL = "https://aiplatform.googleapis.com"


def is_complete(url: str, env: Mapping[str, str]) -> bool:
    """Whether the environment has all that the placeholders in `url` need."""
    return "{" not in url or not _unset(url, env) or bool("{resource}" in url and env.get("AZURE_OPENAI_BASE_URL"))


def _unset(url: str, env: Mapping[str, str]) -> list[str]:
    variables = (_PLACEHOLDERS.get(name, name) for name in re.findall(_PLACEHOLDER, url))
    return [variable for variable in variables if not env.get(variable, "").strip()]


def fill(url: str, provider_id: str, env: Mapping[str, str]) -> str:
    """`url` with each `{placeholder}` replaced by its variable. A name that we do not know is itself the variable."""
    if "{" not in url:
        return url
    if unset := _unset(url, env):
        raise auth_error(f'The address of "{provider_id}" is incomplete. Set {" and ".join(unset)}.')

    def value(found: re.Match[str]) -> str:
        variable = _PLACEHOLDERS.get(found[1], found[1])
        text = env[variable].strip()
        if found[1] in _PLACEHOLDERS and not re.fullmatch(r"[\w.-]+", text, re.ASCII):
            # A slash or an at-sign in a host name would send the key somewhere else.
            raise auth_error(f"{variable} must be a plain name of letters, digits and hyphens, not a URL.")
        return text

    return re.sub(_PLACEHOLDER, value, url)


def azure_url(model: Model, env: Mapping[str, str]) -> str:
    url = model.base_url or _AZURE_URL
    # The variables describe the `azure` provider. They must not draw away another provider's key.
    if model.provider == "azure" or "{resource}" in url:
        if explicit := env.get("AZURE_OPENAI_BASE_URL", "").strip():
            url = explicit
        elif env.get("AZURE_OPENAI_RESOURCE_NAME"):
            url = _AZURE_URL
        elif "{resource}" in url:
            raise auth_error("Azure needs an address. Set AZURE_OPENAI_BASE_URL or AZURE_OPENAI_RESOURCE_NAME.")
    url = fill(url, model.provider, env)
    try:
        parts = urlsplit(url)
    except ValueError:
        raise auth_error(f'The base URL of "{model.provider}" is not a valid URL.') from None
    if (parts.hostname or "").endswith(_AZURE_HOSTS) and parts.path.rstrip("/") in _AZURE_ROOTS:
        return f"{parts.scheme}://{parts.netloc}/openai/v1"
    return url


def azure_compat(model: Model, env: Mapping[str, str]) -> JsonObject:
    """The deployment's name and the API version, where the environment gives them."""
    compat: JsonObject = {}
    for pair in env.get("AZURE_OPENAI_DEPLOYMENT_NAME_MAP", "").split(","):
        model_id, _, deployment = map(str.strip, pair.partition("="))
        if model_id == model.id and deployment:
            compat["requestModelId"] = deployment
    if version := env.get("AZURE_OPENAI_API_VERSION", "").strip():
        compat["apiVersion"] = version
    return compat


def is_default_vertex_url(url: str) -> bool:
    return url in ("", _VERTEX_URL)


def vertex_url(project: str | None, provider_id: str, env: Mapping[str, str]) -> str:
    """A project's models in its location. An API key has neither, and goes to the global host."""
    if project is None:
        return _VERTEX_GLOBAL_URL
    location = fill("{location}", provider_id, env)
    multi_region = f"https://aiplatform.{location}.rep.googleapis.com"
    hosts = {"global": _VERTEX_GLOBAL_URL, "us": multi_region, "eu": multi_region}
    return f"{hosts.get(location) or _VERTEX_URL.format(location=location)}/v1/projects/{project}/locations/{location}"


def example_url(model: Model, filler: str) -> str:
    """The model's URL with every placeholder filled, for a request that will not be sent."""
    return re.sub(_PLACEHOLDER, filler, model.base_url) or f"https://{filler}.invalid"


def relocated(model: Model, url: str, compat: JsonObject) -> Model:
    if url == model.base_url and not compat:
        return model
    return model.model_copy(update={"base_url": url, "compat": {**(model.compat or {}), **compat} or None})
