import { createServer } from "node:http";

/** Serves `handle(request, response)` on a free loopback port until the lab closes. Gives the URL. */
export async function serve(scratch, handle) {
  const server = createServer(handle);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  scratch.onClose(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}
