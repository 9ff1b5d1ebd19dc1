"""A reply as a pydantic model. Needs OPENAI_API_KEY."""

from pydantic import BaseModel

import pi_ai


class City(BaseModel):
    name: str
    population: int


city = pi_ai.extract_sync("openai/gpt-5", "What is the capital of Norway?", City)
print(f"{city.name} has {city.population:,} people.")
