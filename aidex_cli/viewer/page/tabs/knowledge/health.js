// The graph's score, its conflicts and other problems, and the latest changes.

import { ask, records } from "../../api.js";
import { fill, h } from "../../dom.js";
import { words } from "../../format.js";
import { badge, button, failed, figures, heading, when } from "../../parts.js";
import { amended } from "../../route.js";
import { differs, poll } from "../../timing.js";
import { curate, entityLink } from "./statement.js";

const MOST = 40;
const TONES = { error: "red", warning: "yellow" };

export function conflict({ entity, namespace, ids, texts, reason }, onChange) {
  const reject = (id) => () => curate("review", { verdict: "reject", target: [id] }, namespace, onChange);
  return h(
    ".card.conflict",
    h(".inline", h("b.grow", entityLink(entity, namespace)), badge(reason, "red")),
    texts.map((text, at) =>
      h(".rival", h("p.grow", text), ids && button("Reject", reject(ids[at]), "small.danger")),
    ),
  );
}

function issue({ id, entity, text, problem, severity, fix }) {
  return h(
    "a.row",
    { href: amended({ entity }), title: fix, "data-key": `${problem} ${id}` },
    h(".grow", h("span.clip", entity), text && h("small.clip", text)),
    badge(words(problem), TONES[severity]),
  );
}

export function showHealth(panel, signal, { namespace }, onChange) {
  const isNew = differs();
  return poll(
    signal,
    10_000,
    async () => {
      const [report, conflicts, history] = await Promise.all([
        ask("curate health", { namespace, limit: MOST }, { signal }),
        records("curate conflicts", { namespace, limit: MOST }, { signal }),
        records("curate history", { namespace, limit: 8 }, { signal }),
      ]);
      if (!isNew([report, conflicts, history])) return;
      const [{ score, entities, facts, relations }, ...all] = report.records;
      const issues = all.filter((each) => each.problem !== "conflicting");
      const tone = score >= 80 ? "green" : score >= 50 ? "yellow" : "red";
      fill(
        panel,
        heading("Health"),
        entities || facts
          ? h(
              ".card.health",
              h("p.score", { "data-tone": tone }, h("b", score), " / 100"),
              figures({ entities, facts, relations }),
            )
          : h("p.muted", "There are no facts to judge yet."),
        h("small", "Ingested code and notes are not scored or counted here."),
        conflicts.length > 0 && [
          heading("Conflicts", conflicts.length),
          conflicts.map((each) => conflict(each, onChange)),
        ],
        issues.length > 0 && [
          heading("To look at", issues.length + (report.more ?? 0)),
          h(".rows", { "data-list": "" }, issues.map(issue)),
        ],
        history.length > 0 && [
          heading("Changes"),
          h(
            ".timeline",
            history.map(({ time, summary, undone }) =>
              h("", when(time), h("p.brief", undone ? h("s.muted", summary) : summary)),
            ),
          ),
        ],
      );
    },
    (error) => isNew(error.message) && fill(panel, failed(error)),
  );
}
