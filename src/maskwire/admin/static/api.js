// Calling the proxy. No call stays open: a browser allows six to one host, among all its tabs.
import { say } from "./page.js";

const ACTION_MS = 8000;
const NO_ANSWER = "The proxy does not answer. Is it still running?";
export const session = { token: "", refresh: () => {} };

export async function call(method, path, body, waitMs = ACTION_MS) {
  let response, reply;
  try {
    const headers = { authorization: `Bearer ${session.token}` };
    response = await fetch(path, { method, headers, body: body && JSON.stringify(body), signal: AbortSignal.timeout(waitMs) });
    reply = await response.json();
  } catch {
    throw new Error(NO_ANSWER);
  }
  if (response.ok) return reply;
  throw Object.assign(new Error(reply.error?.message ?? NO_ANSWER), { status: response.status });
}

// Something that the user asked for. Resolves to the reply, or to null once it has said what went wrong.
export async function act(method, path, body, done) {
  try {
    const reply = await call(method, path, body);
    say([done, reply.note].filter(Boolean).join(" "));
    return reply;
  } catch (error) {
    // A proxy that is only frozen may still do it when it wakes.
    say(error.status ? `Not done: ${error.message}` : `${error.message} The change is not confirmed.`, true);
    return null;
  } finally {
    session.refresh();
  }
}
