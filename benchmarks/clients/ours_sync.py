import harness

import pi_ai


def connect(job):
    model, context = pi_ai.Model.model_validate(job["model"]), pi_ai.Context.model_validate(job["context"])

    def ask():
        reply = pi_ai.stream_sync(model, context, api_key=job["key"], max_retries=0)
        return "".join(event.delta for event in reply if event.type == "text_delta")

    return ask


harness.run_sync(connect)
