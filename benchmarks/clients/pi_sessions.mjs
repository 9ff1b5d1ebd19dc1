import { SessionManager } from "@earendil-works/pi-coding-agent";

const sessions = await SessionManager.list(process.cwd(), process.argv[2]);
console.log(sessions.length, sessions.reduce((sum, session) => sum + session.messageCount, 0));
