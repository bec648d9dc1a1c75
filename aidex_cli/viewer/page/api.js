// Calling commands. The token is kept in this origin's storage: a cookie would go to every port.

import { current } from "./route.js";

/** A command's own error, as opposed to a fault of the page. */
export class Failure extends Error {
  constructor({ error, message }) {
    super(message);
    this.code = error;
  }
}

const STOPPED = { error: "offline", message: "The viewer has stopped. Run `aidex view` to start it again." };
const LOCKED = { error: "offline", message: "This browser has not been let in. Run `aidex view`." };

let refusedToken;

export const isLetIn = () => localStorage.token !== refusedToken && Boolean(localStorage.token);

function offline(reason) {
  dispatchEvent(new CustomEvent("connection", { detail: reason.message }));
  return new Failure(reason);
}

/** The last JSON line of the reply. Those before it tell of progress. */
export async function post(route, body, { signal, onProgress } = {}) {
  if (route !== "enter" && !isLetIn()) throw offline(LOCKED);
  const token = localStorage.token;
  let status;
  let last;
  try {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(`api/${route}`, {
      method: "POST",
      headers,
      body: JSON.stringify(body),
      signal,
    });
    status = response.status;
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = chunk.value.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop();
      for (const line of lines) {
        last = JSON.parse(line);
        if (last.progress) onProgress?.(...last.progress);
      }
    }
  } catch {
    last = undefined;
  }
  signal?.throwIfAborted();
  if (!last || last.progress) throw offline(STOPPED);
  if (status === 401) {
    refusedToken = token;
    throw offline(LOCKED);
  }
  dispatchEvent(new CustomEvent("connection"));
  if (last.error) throw new Failure(last);
  return last;
}

export async function enter(ticket) {
  const { token } = await post("enter", { ticket });
  if (token) localStorage.token = token;
}

/** Run `command` ("task list") in the project shown. Gives `{records, warnings, more}`. */
export function ask(command, given = {}, options = {}) {
  return post("call", { command, arguments: { project: current().params.project, ...given } }, options);
}

export async function records(command, given, options) {
  return (await ask(command, given, options)).records;
}
