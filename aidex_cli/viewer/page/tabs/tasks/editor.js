// The form for a new task or an existing one. It has no field for a shell command.

import { form } from "../../dialogs.js";
import { h } from "../../dom.js";
import { change } from "../../notices.js";
import { field, select } from "../../parts.js";
import { STATUSES } from "./board.js";

/** A time as a `datetime-local` field takes it. */
function local(time) {
  const date = new Date(time);
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function editTask(task, onSaved) {
  const { title, summary, description, status = "backlog", priority = 2, tags, due, interval } = task ?? {};
  const input = (name, value, more) => h("input", { name, value, autocomplete: "off", ...more });
  const fields = [
    field("Title", input("title", title, { required: true })),
    field("Summary", input("summary", summary)),
    field(
      "Description",
      h("textarea", { name: "description", rows: 6, value: description, placeholder: "Markdown" }),
    ),
    h(
      ".fields",
      field("Status", select(STATUSES, { name: "status", value: status })),
      field("Priority", select({ 1: "High", 2: "Medium", 3: "Low" }, { name: "priority", value: priority })),
      field("Tags", input("tags", tags?.join(", "), { placeholder: "bug, orders" })),
    ),
    h(
      ".fields",
      field("Due", input("due", due && local(due), { type: "datetime-local" })),
      field("Repeat every", input("interval", interval, { placeholder: "1d, 2w" })),
    ),
    field(
      "Instruction",
      h("textarea", {
        name: "instruction",
        rows: 2,
        value: task?.instruction,
        placeholder: "What the agent should do when it is due",
      }),
    ),
  ];
  const box = form(task ? `Edit task ${task.id}` : "New task", fields, "Save", async (values) => {
    // Only what was touched is sent, so that an agent's change to another field meanwhile is kept.
    const touched = Object.entries(values).filter(([name, value]) => value !== before[name]);
    const given = Object.fromEntries(touched.filter(([, value]) => value));
    if (given.due) given.due = new Date(given.due).toISOString();
    const clear = touched.filter(([, value]) => !value).map(([name]) => name);
    if (!task) await change("task add", given);
    else if (touched.length) await change("task update", { id: task.id, ...given, clear });
    onSaved();
  });
  const before = Object.fromEntries(new FormData(box.querySelector("form")));
}
