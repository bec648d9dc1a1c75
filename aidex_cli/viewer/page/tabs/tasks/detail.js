// One task in full, with its history.

import { records } from "../../api.js";
import { fill, h } from "../../dom.js";
import { moment } from "../../format.js";
import { markdown } from "../../markdown.js";
import { change, notify } from "../../notices.js";
import { badge, button, failed, heading, when } from "../../parts.js";
import { amended, go } from "../../route.js";
import { differs, poll } from "../../timing.js";
import { marks, STATUSES } from "./board.js";
import { editTask } from "./editor.js";

const TONES = { active: "cyan", done: "green" };

export function showTask(panel, signal, id, onChange) {
  const isNew = differs();
  const run = (command, given) => change(command, { id, ...given }).then(onChange);
  const setStatus = (label, status) => button(label, () => run("task update", { status }));
  const close = () => go(amended({ task: "" }));
  const remove = async () => {
    await change("task delete", { id });
    close();
    notify(`Deleted task ${id}.`, { undo: () => run("task restore") });
  };
  const entry = h("input", {
    placeholder: "Add to the history",
    ariaLabel: "Add to the history",
    required: true,
  });
  const onsubmit = async (event) => {
    event.preventDefault();
    await run("task log", { note: entry.value });
    entry.value = "";
  };
  const [top, adding, history] = [
    h(".stack"),
    h("form.stack", { onsubmit, hidden: true }, heading("History"), entry),
    h(".timeline"),
  ];
  const closer = button("✕", close, "small", { ariaLabel: "Close", "data-shortcut": "Escape" });
  fill(panel, heading(`Task ${id}`, undefined, closer), top, adding, history);

  return poll(
    signal,
    1000,
    async () => {
      const [task, ...log] = await records("task get", { id }, { signal });
      if (!isNew([task, log])) return;
      const [description] = await markdown([task.description], signal);
      const open = ["backlog", "active"].includes(task.status);
      const facts = {
        Due: task.due && moment(task.due),
        Instruction: task.instruction,
        Command: task.command && h("code", task.command),
        Failure: task.failure,
        Source: task.source,
        Created: moment(task.created),
        Completed: task.completed && moment(task.completed),
      };
      fill(
        top,
        h("h2", task.title),
        h(
          ".inline",
          badge(STATUSES[task.status], TONES[task.status]),
          marks(task),
          task.tags?.map((tag) => h("a.inline", { href: amended({ tag }) }, badge(tag, "blue"))),
        ),
        h(
          ".buttons",
          open ? button("Complete", () => run("task done"), "primary") : setStatus("Reopen", "backlog"),
          task.status === "backlog" && setStatus("Start", "active"),
          button("Edit", () => editTask(task, onChange)),
          open && setStatus("Cancel", "cancelled"),
          button("Delete", remove, "danger"),
        ),
        task.summary && h("p.muted.plain", task.summary),
        description,
        h(
          "dl",
          Object.entries(facts).map(([name, value]) => value && [h("dt", name), h("dd", value)]),
        ),
      );
      adding.hidden = false;
      fill(
        history,
        log.map(({ time, text, kind }) =>
          h("", when(time), h(`p.plain.${kind === "change" ? "muted" : ""}`, text)),
        ),
      );
    },
    (error) => {
      adding.hidden = true;
      if (isNew(error.message)) fill(top, failed(error));
      fill(history);
    },
  );
}
