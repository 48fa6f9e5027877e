// Creates client transports of the official MCP SDK.
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

/**
 * @typedef {object} Target
 * @property {"stdio" | "sse" | "http" | "streamableHttp"} transport
 * @property {string[]} [command] The server's command line, for stdio.
 * @property {string} [url] The server's URL, for the HTTP transports.
 * @property {Record<string, string>} [headers] Headers for every HTTP request.
 */

/**
 * @param {Target} target
 * @returns {import("@modelcontextprotocol/sdk/shared/transport.js").Transport}
 */
export function createTransport({ transport, command, url, headers }) {
  switch (transport) {
    case "stdio":
      return new StdioClientTransport({ command: command[0], args: command.slice(1), env: process.env });
    case "sse":
      return new SSEClientTransport(new URL(url), { requestInit: { headers } });
    default:
      return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
  }
}
