// Exercises every MCP feature of server-everything, and prints a report as one line of JSON.
// Usage: node features-client.mjs TARGET
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import * as types from "@modelcontextprotocol/sdk/types.js";
import { createTransport } from "./transport.mjs";

/**
 * @typedef {object} Report
 * @property {Record<string, unknown>} steps The result or the error of each step, by name.
 * @property {types.Request[]} serverRequests The sampling and elicitation requests from the server.
 * @property {types.ProgressNotification["params"][]} progress
 * @property {string[]} errors The messages of transport and protocol errors.
 * @property {string[]} toolCalls The tool name of each call.
 */

/** @type {Report} */
const report = { steps: {}, serverRequests: [], progress: [], errors: [], toolCalls: [] };
const client = new Client(
  { name: "interop-client", version: "4.5.6" },
  { capabilities: { sampling: {}, elicitation: { form: {} }, roots: { listChanged: true } } },
);

/**
 * Records each server request that matches schema, and responds with result.
 * @param {import("zod").ZodType} schema
 * @param {types.ClientResult} result
 */
const setFixedResponse = (schema, result) =>
  client.setRequestHandler(schema, (request) => {
    report.serverRequests.push(request);
    return result;
  });
setFixedResponse(types.CreateMessageRequestSchema, { role: "assistant", model: "none", content: { type: "text", text: "a haiku" } });
setFixedResponse(types.ElicitRequestSchema, { action: "accept", content: { name: "Ñandú" } });
client.setRequestHandler(types.ListRootsRequestSchema, () => ({ roots: [{ uri: "file:///project", name: "project" }] }));
// A custom handler, because the SDK drops progress that arrives in one read with the result.
client.setNotificationHandler(types.ProgressNotificationSchema, ({ params }) => report.progress.push(params));
client.onerror = (error) => report.errors.push(error.message);

/**
 * Stores the result or the error of operation in report.steps[name].
 * @param {string} name
 * @param {() => Promise<unknown>} operation
 */
async function runStep(name, operation) {
  report.steps[name] = await operation().catch(({ code, message }) => ({ code, message }));
}

/**
 * @param {string} name
 * @param {Record<string, unknown>} args
 * @param {{_meta?: {progressToken: string}, timeout?: number}} [options]
 */
function callTool(name, args, { _meta, ...options } = {}) {
  report.toolCalls.push(name);
  return client.callTool({ name, arguments: args, _meta }, undefined, options);
}

await client.connect(createTransport(JSON.parse(process.argv[2])));
await runStep("server", async () => [client.getServerVersion(), client.getServerCapabilities(), client.getInstructions()]);
await runStep("ping", () => client.ping());
await runStep("level", () => client.setLoggingLevel("debug"));
await runStep("tools", () => client.listTools());
await runStep("echo", () => callTool("echo", { message: 'ñ 😀 \u2028 "quoted"\n<b>&' }));
await runStep("large echo", () => callTool("echo", { message: "many words, ".repeat(100_000) }));
await runStep("parallel", () => Promise.all(Array.from({ length: 20 }, (_, a) => callTool("get-sum", { a, b: 0.5 }))));
await runStep("bad arguments", () => callTool("get-sum", { a: "one" }));
await runStep("unknown tool", () => callTool("no-such-tool", {}));
await runStep("unknown method", () => client.request({ method: "no/such" }, types.EmptyResultSchema));
await runStep("image", () => callTool("get-tiny-image", {}));
await runStep("annotations", () => callTool("get-annotated-message", { messageType: "error", includeImage: true }));
await runStep("structured", () => callTool("get-structured-content", { location: "Chicago" }));
await runStep("links", () => callTool("get-resource-links", { count: 3 }));
await runStep("blob", () => callTool("gzip-file-as-resource", { name: "a.gz", data: "data:text/plain,hello", outputType: "resource" }));
await runStep("progress", () => callTool("trigger-long-running-operation", { duration: 0.3, steps: 3 }, { _meta: { progressToken: "p" } }));
await runStep("cancel", () => callTool("trigger-long-running-operation", { duration: 1, steps: 1 }, { timeout: 300 }));
await runStep("sampling", () => callTool("trigger-sampling-request", { prompt: "write" }));
await runStep("elicitation", () => callTool("trigger-elicitation-request", {}));
await runStep("roots", () => callTool("get-roots-list", {}));
await runStep("task", async () => {
  const name = "simulate-research-query";
  report.toolCalls.push(name);
  for await (const message of client.experimental.tasks.callToolStream({ name, arguments: { topic: "tides" } })) {
    if (message.type === "error") throw message.error;
    if (message.type === "result") return message.result.content;
  }
});
await runStep("prompts", () => client.listPrompts());
await runStep("prompt", () => client.getPrompt({ name: "args-prompt", arguments: { city: "Zürich" } }));
await runStep("completion", () =>
  client.complete({ ref: { type: "ref/prompt", name: "completable-prompt" }, argument: { name: "department", value: "E" } }),
);
await runStep("resources", () => client.listResources());
await runStep("templates", () => client.listResourceTemplates());
const { uri } = report.steps.resources.resources[0];
await runStep("read", () => client.readResource({ uri }));
await runStep("missing resource", () => client.readResource({ uri: "demo://nothing" }));
await runStep("subscribe", () => client.subscribeResource({ uri }));
await runStep("unsubscribe", () => client.unsubscribeResource({ uri }));
const encodedReport = JSON.stringify(report);
await client.close();
console.log(encodedReport);
