// Preloaded into a server to override its listen address with a free loopback port, and print its URL.
import { Server } from "node:net";

const originalListen = Server.prototype.listen;
/** @this {Server} */
Server.prototype.listen = function () {
  this.once("listening", () => console.log(`listening on http://127.0.0.1:${this.address().port}`));
  return originalListen.call(this, 0, "127.0.0.1");
};
