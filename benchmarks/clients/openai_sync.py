import chat
import harness
from openai import OpenAI


def connect(job):
    client, request = OpenAI(base_url=job["model"]["baseUrl"], api_key=job["key"]), chat.request(job)
    return lambda: chat.result(job, map(chat.piece_of, client.chat.completions.create(**request)))


harness.run_sync(connect)
