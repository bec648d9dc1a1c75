// Messages that come and go, and running a command that changes something.

import { ask, Failure } from "./api.js";
import { h } from "./dom.js";
import { button, sentence } from "./parts.js";

const SECONDS = 7;
const MOST = 4;

export function notify(text, { tone = "blue", undo } = {}) {
  const box = document.getElementById("notices");
  const revert = () => {
    notice.remove();
    return undo();
  };
  const notice = h(
    ".notice",
    { "data-tone": tone },
    h("span", sentence(text)),
    undo && button("Undo", revert),
  );
  box.append(notice);
  if (box.children.length > MOST) box.firstChild.remove();
  box.togglePopover(false); // Shown anew, it lies above any dialog.
  box.togglePopover(true);
  setTimeout(() => notice.remove(), SECONDS * 1000);
}

/** Run a command and show its warnings. Gives its records. */
export async function change(command, given, options) {
  const { records, warnings } = await ask(command, given, options);
  for (const warning of warnings) notify(warning, { tone: "yellow" });
  return records;
}

export async function copy(text) {
  await navigator.clipboard.writeText(text);
  notify("Copied.");
}

// A command's error that nothing handled is shown. A request that was overtaken by a newer one is no error.
addEventListener("unhandledrejection", (event) => {
  const { reason } = event;
  if (reason instanceof Failure || reason?.name === "AbortError") event.preventDefault();
  if (reason instanceof Failure) notify(reason.message, { tone: "red" });
});
