// One entity with its facts and relations, and the forms that add to it or change it.

import { ask } from "../../api.js";
import { form } from "../../dialogs.js";
import { fill, h } from "../../dom.js";
import { change } from "../../notices.js";
import { badge, button, failed, field, heading, remarks } from "../../parts.js";
import { amend, amended, go } from "../../route.js";
import { differs, poll } from "../../timing.js";
import { toneOf } from "./canvas.js";
import { curate, statement } from "./statement.js";

const PAGE = 60;

const input = (name, value, more) =>
  h("input", { name, value, required: true, autocomplete: "off", ...more });

export function remember(namespace, onChange, name) {
  const fields = [
    h(
      ".fields",
      field("Entity", input("entity", name)),
      field("Type", input("type", "", { required: false, placeholder: "decision, constraint, service" })),
    ),
    field("Fact", h("textarea", { name: "fact", rows: 4, required: true, autofocus: Boolean(name) })),
  ];
  form("New fact", fields, "Remember", async (given) => {
    await change("graph remember", { ...given, fact: [given.fact], namespace });
    go(amended({ entity: given.entity }));
    onChange();
  });
}

function actions({ id, name, kind, namespace }, onChange) {
  const relate = () =>
    form(
      `Relate ${name}`,
      h(
        ".fields",
        field("Label", input("label", "", { placeholder: "depends on" })),
        field("To", input("to")),
      ),
      "Relate",
      (given) => change("graph relate", { ...given, from: name, namespace }).then(onChange),
    );
  const rename = () =>
    form(
      `Rename ${name}`,
      h(".fields", field("Name", input("to", name)), field("Type", input("type", kind))),
      "Save",
      ({ to, type }) =>
        curate(
          "rename",
          { target: id, to: to === name ? undefined : to, type, namespace },
          namespace,
          onChange,
        ).then(() => amend({ entity: to })),
    );
  const remove = () =>
    curate("delete", { target: [id], namespace }, namespace, onChange).then(() =>
      amend({ entity: "", around: "" }),
    );
  return h(
    ".buttons",
    button("Focus", () => go(amended({ around: name })), "", { title: "Show only its neighbourhood" }),
    button("Add fact", () => remember(namespace, onChange, name)),
    button("Relate", relate),
    button("Rename", rename),
    button("Delete", remove, "danger", { ariaLabel: "Delete entity" }),
  );
}

export function showEntity(panel, signal, { entity: name, namespace }, onChange) {
  const isNew = differs();
  let limit = PAGE;
  const top = heading(
    "Entity",
    undefined,
    button("✕", () => go(amended({ entity: "" })), "small", {
      ariaLabel: "Close",
      "data-shortcut": "Escape",
    }),
  );
  const showMore = () => {
    limit *= 4;
    refresh();
  };

  const refresh = poll(
    signal,
    3000,
    async () => {
      const page = await ask(
        "graph get",
        { entity: [name], namespace: [namespace], hidden: true, limit },
        { signal },
      );
      if (!isNew(page)) return;
      const parts = page.records.map((record, at, all) => {
        if (record.type !== "entity") {
          return [
            all[at - 1].type !== record.type && heading(record.type === "fact" ? "Facts" : "Relations"),
            statement(record, onChange),
          ];
        }
        const names = [
          badge(record.kind, toneOf(record.kind)),
          record.namespace !== namespace && badge(record.namespace, "yellow"),
          record.aliases?.map((alias) => badge(alias)),
        ];
        return [h("h2", record.name), h(".inline", names), actions(record, onChange)];
      });
      fill(panel, top, remarks(page.warnings), parts, page.more && button("Show more", showMore, "quiet"));
    },
    (error) => isNew(error.message) && fill(panel, top, failed(error)),
  );
  return refresh;
}
