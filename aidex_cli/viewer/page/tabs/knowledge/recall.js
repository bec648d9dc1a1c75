// What a search of the graph finds: entities by name, then what an agent would recall.

import { ask } from "../../api.js";
import { fill, h } from "../../dom.js";
import { badge, failed, heading, remarks } from "../../parts.js";
import { amended } from "../../route.js";
import { differs, poll } from "../../timing.js";
import { toneOf } from "./canvas.js";
import { conflict } from "./health.js";
import { statement } from "./statement.js";

const MOST_NAMES = 15;

export const entityRow = ({ name, kind }) =>
  h(
    "a.row",
    { href: amended({ entity: name }), "data-key": name },
    h("span.clip.grow", name),
    badge(kind, toneOf(kind)),
  );

export function showRecall(panel, signal, { q, namespace, graph }, onChange) {
  const isNew = differs();

  function found(record) {
    if (record.type === "conflict") return conflict(record, onChange);
    if (record.type === "passage")
      return h(".card", h("p.brief", record.text), h("small.clip", record.source));
    return record.type !== "entity" && statement(record, onChange, { named: true });
  }

  return poll(
    signal,
    10_000,
    async () => {
      const { records, warnings } = await ask(
        "graph recall",
        { query: q, namespace: [namespace], limit: 25 },
        { signal },
      );
      const named = graph.find(q);
      if (!isNew([records, named.map((each) => each.name)])) return;
      const cards = records.map(found).filter(Boolean);
      fill(
        panel,
        remarks(warnings),
        named.length > 0 && [
          heading("Entities", named.length),
          h(".rows", { "data-list": "" }, named.slice(0, MOST_NAMES).map(entityRow)),
        ],
        cards.length > 0 && [heading("Recalled"), cards],
        !named.length &&
          !cards.length &&
          h("p.muted", "Nothing matches. Try other words, or another namespace."),
      );
    },
    (error) => isNew(error.message) && fill(panel, failed(error)),
  );
}
