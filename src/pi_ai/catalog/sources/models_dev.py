# Generated from codegen/upstream/models-dev.schema.json by `python -m codegen records`. Do not edit.

from __future__ import annotations

from typing import Annotated, Any

from pydantic import BaseModel, Field


class Provider(BaseModel):
    name: str
    npm: str
    api: str | None = None
    env: list[str]
    models: Annotated[dict[str, Any], Field(description="Each is checked alone, so that a bad one spoils no other.")]


class ReasoningOption(BaseModel):
    type: str
    values: list[str | None] | None = None


class Modalities(BaseModel):
    input: list[str]
    output: list[str]


class Limit(BaseModel):
    context: Annotated[int, Field(ge=0)]
    input: Annotated[int | None, Field(ge=0)] = None
    output: Annotated[int, Field(ge=0)]


class Rates(BaseModel):
    input: float | None = None
    output: float | None = None
    cache_read: float | None = None
    cache_write: float | None = None


class Threshold(BaseModel):
    type: str = "context"
    size: Annotated[int, Field(ge=0)]


class Route(BaseModel):
    npm: str | None = None
    api: str | None = None
    shape: str | None = None


class Tier(Rates):
    tier: Threshold


class Cost(BaseModel):
    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    tiers: list[Tier] | None = None
    context_over_200k: Rates | None = None


class Model(BaseModel):
    id: Annotated[str, Field(max_length=200, pattern="^[^\\x00-\\x1f\\x7f-\\x9f]+$")]
    name: Annotated[str, Field(max_length=200)]
    tool_call: bool = False
    reasoning: bool = False
    reasoning_options: list[ReasoningOption] | None = None
    temperature: bool = True
    status: str | None = None
    release_date: str = ""
    modalities: Modalities
    limit: Limit
    cost: Cost | None = None
    provider: Route | None = None
