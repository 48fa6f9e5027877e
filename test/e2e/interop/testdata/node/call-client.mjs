// Lists the tools, makes the given calls and prints the tools and results as one line of JSON. It then
// stays connected until its input ends, since the AgentCat SDK sends in the background.
// Usage: node call-client.mjs TARGET CALLS
import { once } from "node:events";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { createTransport } from "./transport.mjs";

/** @type {[import("./transport.mjs").Target, import("@modelcontextprotocol/sdk/types.js").CallToolRequest["params"][]]} */
const [target, calls] = process.argv.slice(2).map((arg) => JSON.parse(arg));
const client = new Client({ name: "interop-client", version: "4.5.6" });
await client.connect(createTransport(target));
const { tools } = await client.listTools();
const results = [];
for (const call of calls) {
  results.push(await client.callTool(call));
}
console.log(JSON.stringify({ tools, results }));
await once(process.stdin.resume(), "end");
await client.close();
