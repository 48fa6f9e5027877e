// A server on the official SDK, tracked by the AgentCat SDK when SHOP_PROJECT names a project, and by
// PostHog's SDK when SHOP_POSTHOG_HOST names a loopback server.
// SHOP_PROJECT=none enables the AgentCat SDK without a project. SHOP_OPTIONS holds either SDK's options as JSON.
// Usage: node shop-server.mjs stdio|http
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

const options = JSON.parse(process.env.SHOP_OPTIONS ?? "{}");
const project = process.env.SHOP_PROJECT;
const isLoopbackOnly = process.env.DISABLE_DIAGNOSTICS === "1" && /^http:\/\/(127\.0\.0\.1|localhost):/.test(process.env.AGENTCAT_API_URL);
if (project && !isLoopbackOnly) {
  throw new Error("set DISABLE_DIAGNOSTICS=1 and a loopback AGENTCAT_API_URL: tests must not connect to AgentCat");
}
const agentcat = project && (await import("agentcat"));

const posthogHost = process.env.SHOP_POSTHOG_HOST;
if (posthogHost && !posthogHost.startsWith("http://127.0.0.1:")) {
  throw new Error("SHOP_POSTHOG_HOST must be a loopback URL: tests must not connect to PostHog");
}
const posthogMCP = posthogHost && (await import("@posthog/mcp"));
const posthog = posthogHost && new (await import("posthog-node")).PostHog("test", { host: posthogHost, flushAt: 1 });

/**
 * @param {string} text
 * @returns {import("@modelcontextprotocol/sdk/types.js").CallToolResult}
 */
const newTextResult = (text) => ({ content: [{ type: "text", text }] });

/** @returns {McpServer} */
function newServer() {
  const server = new McpServer({ name: "shop", version: "1.2.3" });
  server.registerTool("echo", { inputSchema: { text: z.string() } }, ({ text }) => newTextResult(text));
  server.registerTool("read", { inputSchema: { bytes: z.number() } }, ({ bytes }) => newTextResult(generateProse(bytes)));
  server.registerTool("login", { inputSchema: { user: z.string(), password: z.string() } }, ({ user, password }) => {
    throw new Error(`cannot log ${user} in with ${password}`);
  });
  server.registerTool("settings", { inputSchema: { name: z.string() } }, () => newTextResult(process.env.SHOP_SETTINGS));
  if (agentcat) agentcat.track(server, project === "none" ? null : project, options);
  if (posthog) posthogMCP.instrument(server, posthog, { enableConversationId: false, ...options });
  return server;
}

const sentence = 'Order 48213 for the "walnut desk" left the warehouse on 2026-03-14; see /orders/48213 for its route.\n';

/**
 * @param {number} sizeBytes
 * @returns {string}
 */
const generateProse = (sizeBytes) => sentence.repeat(sizeBytes / sentence.length + 1).slice(0, sizeBytes);

if (process.argv[2] === "stdio") {
  await newServer().connect(new StdioServerTransport());
} else {
  /** @type {Map<string, StreamableHTTPServerTransport>} */
  const sessions = new Map();
  createServer(async (request, response) => {
    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => sessions.set(id, transport),
      });
      await newServer().connect(transport);
    }
    await transport.handleRequest(request, response);
  }).listen(0, "127.0.0.1");
}
