// The Tasks tab: a board by status, beside the note or the chosen task.

import { fill, h } from "../dom.js";
import { button, searchBox } from "../parts.js";
import { amend } from "../route.js";
import { debounced, differs, latest } from "../timing.js";
import { board } from "./tasks/board.js";
import { showTask } from "./tasks/detail.js";
import { editTask } from "./tasks/editor.js";
import { showNote } from "./tasks/note.js";

export function mount(root, signal) {
  const [next, isNewPanel] = [latest(signal), differs()];
  let refreshPanel = () => {};
  const refresh = () => {
    columns.refresh();
    refreshPanel();
  };
  const columns = board(signal, refresh);
  const text = searchBox("Filter tasks", { oninput: debounced(signal, 150, () => amend({ q: text.value })) });
  const tag = button("", () => amend({ tag: "" }), "", { ariaPressed: true, title: "Show every tag" });
  const add = button("New task", () => editTask(null, refresh), "primary", { "data-shortcut": "n" });
  const side = h("aside.side");
  fill(root, h(".panes", h(".pane", h(".toolbar", text, tag, h(".grow"), add), columns.element), side));

  return (params) => {
    if (document.activeElement !== text) text.value = params.q ?? "";
    Object.assign(tag, { hidden: !params.tag, textContent: `${params.tag} ✕` });
    columns.refresh();
    if (!isNewPanel([params.task, params.note])) return;
    const panel = h(".scroll.padded.stack");
    fill(side, panel);
    refreshPanel = params.task
      ? showTask(panel, next(), params.task, refresh)
      : showNote(panel, next(), params.note);
  };
}
