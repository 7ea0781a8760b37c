// Talking to the desk's server, whose key is in this page's address.

import { byId, say, word } from "./screen.js";

const POLL_MS = 400;

export async function ask(action, body, query = {}) {
  const isFile = body instanceof Blob;
  const options = { method: "POST", keepalive: action === "bookmark", body: isFile ? body : JSON.stringify(body ?? {}) };
  const response = await fetch(`${action}?${new URLSearchParams(query)}`, options).catch(() => {
    throw new Error(word("noServer"));
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response;
}

export const askJson = async (...request) => (await ask(...request)).json();

// Shows the server's progress while some work takes long, and its error if it fails.
export async function withProgress(task, work) {
  const timer = setInterval(async () => {
    const { done, total } = await askJson("progress").catch(() => ({}));
    if (total) Object.assign(byId("progress"), { max: total, value: done });
    else byId("progress").removeAttribute("value");
    byId("task").textContent = word(task);
    byId("busy").hidden = !running;
  }, POLL_MS);
  let running = true;
  try {
    return await work();
  } catch (error) {
    say("failed", error.message);
  } finally {
    running = false;
    clearInterval(timer);
    byId("busy").hidden = true;
  }
}
