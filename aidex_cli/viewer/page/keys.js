// The keyboard. Arrows move through the `data-key` elements of the nearest `data-list`.

import { dialog } from "./dialogs.js";
import { h } from "./dom.js";

const HELP = {
  "1 to 8": "Go to a tab",
  "/": "Search or filter in this tab",
  "↑ ↓, j k": "Move through a list; Enter opens",
  "← →": "Close or open a folder; move between columns",
  n: "New task or fact",
  Space: "Pause the logs or the dashboard",
  "+ − 0, arrows": "Zoom, fit and pan the graph",
  p: "Switch project",
  t: "Light or dark",
  Esc: "Leave a field; close a panel or dialog",
};

export function showKeys() {
  dialog(
    "Keys",
    h(
      "dl",
      Object.entries(HELP).map(([keys, job]) => [h("dt", h("kbd", keys)), h("dd", job)]),
    ),
  );
}

const itemsOf = (list) =>
  [...(list?.querySelectorAll("[data-key]") ?? [])].filter((each) => each.offsetParent);

function move(scope, step) {
  const here = document.activeElement;
  const lists = [...scope.querySelectorAll("[data-list]")];
  const items = itemsOf(here.closest("[data-list]") ?? lists.find((list) => itemsOf(list).length));
  const next = items[items.indexOf(here) + step];
  next?.focus();
  return Boolean(next);
}

/** `shortcuts` maps keys to actions. An element with `data-shortcut` is clicked by that key. */
export function listen(shortcuts) {
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const { key, target } = event;
    const modal = document.querySelector("dialog[open]");
    const scope = modal ?? document.getElementById("main");
    let handled = false;
    if (target.matches("input, textarea, select")) {
      if (key === "ArrowDown" && target.type === "search") handled = move(scope, 1);
      if (key === "Escape" && !modal) target.blur();
    } else if (["j", "k"].includes(key) || (/^Arrow(Up|Down)$/.test(key) && target.dataset.key)) {
      handled = move(scope, ["j", "ArrowDown"].includes(key) ? 1 : -1);
    } else if (!modal && !(key === " " && target.matches("button, summary"))) {
      const marked = scope.querySelector(`[data-shortcut="${CSS.escape(key)}"]`);
      const action = marked ? () => marked.click() : shortcuts[key];
      handled = Boolean(action);
      action?.();
    }
    if (handled) event.preventDefault();
  });
}
