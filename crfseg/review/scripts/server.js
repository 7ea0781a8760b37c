// Talking to the desk's server, whose key is in this page's address.

import { byId, say, word } from "./screen.js";

const [RETRY_MS, POLL_MS] = [1500, 400];

export async function ask(action, body, query = {}) {
  const isFile = body instanceof Blob;
  const options = { method: "POST", body: isFile ? body : JSON.stringify(body ?? {}) };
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

// Edits go to the server in order, and wait here for as long as it does not answer.
export class Outbox {
  constructor(onSaved) {
    this.waiting = [];
    this.onSaved = onSaved;
    this.sent = Promise.resolve();
    addEventListener("beforeunload", (event) => this.waiting.length && event.preventDefault());
  }

  send(message) {
    this.waiting.push(message);
    this.sent = this.sent.then(() => this.deliver(message));
  }

  async deliver(message) {
    for (let tries = 0; ; tries++) {
      try {
        this.onSaved(message.name, await askJson("edit", message));
        if (tries) say(null);
        break;
      } catch (error) {
        say("notSaved", error.message);
        if (error.status === 400) break;
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
      }
    }
    this.waiting.shift();
  }
}
