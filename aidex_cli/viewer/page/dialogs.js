// Modal dialogs. Escape closes them.

import { Failure } from "./api.js";
import { fill, h } from "./dom.js";
import { button, sentence } from "./parts.js";

export function dialog(title, ...content) {
  const close = button("✕", () => element.close(), "quiet", { ariaLabel: "Close" });
  const body = h(".body", content);
  const element = h(
    "dialog",
    { ariaLabel: title, onclose: () => element.remove() },
    h("h2", title),
    body,
    close,
  );
  document.body.append(element);
  element.showModal();
  return element;
}

/**
 * A dialog that passes its named fields to `submit`, and closes unless that fails or returns false.
 * `extras` go beside the button. Control-Enter submits from a text area.
 */
export function form(title, fields, label, submit, ...extras) {
  const problem = h("p.problem", { role: "alert" });
  const confirm = h("button.primary", label);
  const onsubmit = async (event) => {
    event.preventDefault();
    if (confirm.ariaBusy) return;
    confirm.ariaBusy = "true";
    fill(problem);
    try {
      if ((await submit(Object.fromEntries(new FormData(event.target)))) !== false) element.close();
    } catch (error) {
      if (!(error instanceof Failure) || !element.open) throw error;
      fill(problem, sentence(error.message));
    } finally {
      confirm.ariaBusy = null;
    }
  };
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) confirm.click();
  };
  const element = dialog(
    title,
    h("form", { onsubmit, onkeydown }, fields, problem, h(".buttons.end", extras, confirm)),
  );
  return element;
}
