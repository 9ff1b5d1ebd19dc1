// As harness.py, through Pi's lightest documented way in: one protocol's module, with no provider list.
import { readFileSync } from "node:fs";
import { normalizeContext } from "@earendil-works/pi-ai";

for (const job of JSON.parse(readFileSync(process.argv[2], "utf8"))) {
  const { stream } = await import(`@earendil-works/pi-ai/api/${job.model.api}`);

  const headers = job.model.api === "google-interactions" ? { authorization: `Bearer ${job.key}` } : {};
  const options = { apiKey: job.key, headers, maxRetries: 0, transport: "sse" };

  async function ask() {
    const pieces = [];
    for await (const event of stream(job.model, normalizeContext(job.context), options)) {
      if (event.type === "text_delta") pieces.push(event.delta);
      else if (event.type === "toolcall_end") pieces.push(event.toolCall.arguments.content);
      else if (event.type === "error") throw new Error(event.error.errorMessage);
    }
    return pieces.join("");
  }

  const started = process.cpuUsage();
  const results = job.together ? await Promise.all(Array.from({ length: job.calls }, ask)) : [];
  while (results.length < job.calls) results.push(await ask());
  const used = process.cpuUsage(started);
  console.log(JSON.stringify({ cpuMs: (used.user + used.system) / 1000, results }));
}
