// Calls a tool that has no pin, approves it with mcpguard, and prints what the client saw as one line of JSON.
// Usage: node enforcement-client.mjs TARGET MCPGUARD PINS_FILE
import { execFileSync } from "node:child_process";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { createTransport } from "./transport.mjs";

const [target, mcpguard, pinsFile] = process.argv.slice(2);
const client = new Client({ name: "interop-client", version: "4.5.6" });
await client.connect(createTransport(JSON.parse(target)));
const listNames = async () => (await client.listTools()).tools.map((tool) => tool.name);
const callEcho = () => client.callTool({ name: "echo", arguments: { message: "hello" } });

const blockedResult = await callEcho();
const namesBefore = await listNames();
const notification = Promise.withResolvers();
client.setNotificationHandler(ToolListChangedNotificationSchema, notification.resolve);
execFileSync(mcpguard, ["approve", "--yes", "--pins-file", pinsFile, "echo"]);
await notification.promise;
console.log(JSON.stringify({ blockedResult, namesBefore, namesAfter: await listNames(), approvedResult: await callEcho() }));
await client.close();
