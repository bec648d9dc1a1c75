// A fact or a relation as a card, with all that can be done to it.

import { records } from "../../api.js";
import { form } from "../../dialogs.js";
import { h } from "../../dom.js";
import { count } from "../../format.js";
import { change, notify } from "../../notices.js";
import { badge, button, field } from "../../parts.js";
import { link } from "../../route.js";

const TONES = { verified: "green", candidate: "yellow", rejected: "red" };

/** Run a `curate` action, and offer to undo it. */
export async function curate(action, given, namespace, onChange) {
  const [done] = await change(`curate ${action}`, given);
  const undo = async () => {
    const newest = (await records("curate history", { namespace, limit: 100 })).find((each) => !each.undone);
    if (newest?.change !== done.change)
      return notify("Other changes came after that one. Undo in the Knowledge tab goes back through them.");
    await change("curate undo", { namespace });
    await onChange();
  };
  notify(done.summary, { undo });
  await onChange();
}

export const entityLink = (name, namespace) =>
  h("a", { href: link("knowledge", { namespace, entity: name }) }, name);

/** Who said it and when. An id says nothing to a reader, so only the kind of source is shown. */
function origin({ source = "", age_days: days }) {
  const kind = source.includes(":") ? source.split(":")[0] : source && "transcript";
  return [kind, days === 0 ? "today" : days && `${count(days, "day")} ago`].filter(Boolean).join(" · ");
}

/** With `named`, a fact also says which entity it is about. */
export function statement(record, onChange, { named = false } = {}) {
  const { id, namespace, state, excluded, code, path, symbol } = record;
  const isFact = id.startsWith("fact:");
  const run = (action, given) => curate(action, { target: [id], ...given }, namespace, onChange);
  const verdict = (label, verdict) => button(label, () => run("review", { verdict }), "small");
  const edit = () => {
    const text = isFact
      ? h("textarea", { name: "text", rows: 4, value: record.text })
      : h("input", { name: "text", value: record.label });
    form(
      isFact ? "Edit the fact" : "Edit the relation",
      field(isFact ? "Fact" : "Label", text),
      "Save",
      (given) => run("edit", given),
    );
  };
  const said = isFact
    ? [named && [entityLink(record.entity, namespace), ": "], record.text]
    : [
        entityLink(record.from, namespace),
        h("span.muted", ` ${record.label} `),
        entityLink(record.to, record.to_namespace ?? namespace),
      ];
  return h(
    `.card.statement.${excluded || state === "rejected" ? "hidden" : ""}`,
    { "data-id": id },
    h("p.plain", said),
    record.quotation && h("small.brief", `“${record.quotation}”`),
    path &&
      h(
        "a.mono.clip",
        { href: link("code", { path, line: record.line }) },
        symbol ? `${path}: ${symbol}` : path,
      ),
    h(
      ".inline",
      badge(state, TONES[state]),
      excluded && badge("excluded", "red"),
      record.conflicts_with && badge("conflict", "red"),
      record.expired && badge("expired", "orange"),
      code && badge(`code ${code}`, "orange"),
      h("small.clip.grow", { title: [record.source, ...(record.evidence ?? [])].join("\n") }, origin(record)),
    ),
    h(
      ".actions",
      code && verdict("Still true", "confirm"),
      excluded && button("Restore", () => run("restore"), "small"),
      state !== "verified" && verdict("Verify", "verify"),
      state !== "rejected" && verdict("Reject", "reject"),
      button("Edit", edit, "small"),
      button("Delete", () => run("delete"), "small.danger"),
    ),
  );
}
