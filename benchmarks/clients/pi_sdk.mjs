import { createAgentSession } from "@earendil-works/pi-coding-agent";

const { session } = await createAgentSession();
await session.prompt("Go");
console.log(session.getLastAssistantText());
session.dispose();
