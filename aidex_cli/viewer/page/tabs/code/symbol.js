// What is known of the name that was clicked: definitions, pinned facts, callers and references.

import { ask } from "../../api.js";
import { fill, h } from "../../dom.js";
import { button, failed, heading } from "../../parts.js";
import { amended, go, link } from "../../route.js";
import { statement } from "../knowledge/statement.js";
import { loader } from "./loader.js";

const PAGE = 40;
// Facts are looked up for a name only if it has no more definitions than this.
const FEW = 5;

export function symbolPanel(signal) {
  const [title, body] = [h("b.mono.clip.grow"), h(".scroll.stack.uses", { "data-list": "" })];
  const close = button("✕", () => go(amended({ name: "" })), "small", {
    ariaLabel: "Close",
    "data-shortcut": "Escape",
  });
  const element = h("aside.side.symbol", h(".toolbar", title, close), body);
  let [limit, wanted] = [PAGE, null];

  function section(label, { records, more = 0 }, name) {
    const rows = records.map(({ path, line, text, symbol, certain }) =>
      h(
        "a.row",
        {
          href: link("code", { path, line, name }),
          "data-key": `${label} ${path}:${line}`,
          title: `${path}:${line}`,
        },
        h("small.clip", `${path}:${line}`, symbol && ` · ${symbol}`, certain === false && " · by name only"),
        h("span.mono.clip", text),
      ),
    );
    const showMore = () => {
      limit *= 4;
      return update(wanted, true);
    };
    return (
      rows.length > 0 &&
      h(
        "section",
        heading(label, rows.length + more),
        rows,
        more > 0 && button("Show more", showMore, "small"),
      )
    );
  }

  const update = loader(
    signal,
    async (options, place) => {
      if (!place) return;
      const { name, path, line } = place;
      const lookUp = (command, given) => ask(command, { ...given, no_refresh: true }, options);
      const definitions = await lookUp("query", { term: [name], role: "def", limit });
      // A click on a definition means that one. Any other means every definition of the name.
      const clicked = definitions.records.filter((each) => each.path === path && each.line === Number(line));
      definitions.records.sort((one, other) => (other.path === path) - (one.path === path));
      const meant = (clicked.length ? clicked : definitions.records).map(
        (each) => `./${each.path}:${each.line}`,
      );
      const [references, callers, shown] = await Promise.all([
        lookUp("query", {
          term: [name],
          role: meant.length ? ["import", "ref"] : ["call", "import", "ref"],
          limit,
        }),
        meant.length
          ? lookUp("callers", { symbol: clicked.length ? meant : [name], limit })
          : { records: [] },
        meant.length && meant.length <= FEW ? lookUp("show", { target: meant }) : { records: [] },
      ]);
      const facts = shown.records.filter((each) => each.id);
      const sections = [
        facts.length > 0 &&
          h(
            "section.stack",
            heading("Pinned facts", facts.length),
            facts.map((fact) => statement(fact, () => update(wanted, true), { named: true })),
          ),
        section("Definitions", definitions, name),
        section("Callers", callers, name),
        section("References", references, name),
      ];
      fill(
        body,
        sections.some(Boolean) ? sections : h("p.muted", "The index has no definition or use of this name."),
      );
    },
    (error) => fill(body, failed(error)),
  );

  return {
    element,
    show({ name, path, line }, stale) {
      element.hidden = !name;
      if (name !== wanted?.name) {
        limit = PAGE;
        fill(title, name);
        fill(body);
      }
      wanted = name ? { name, path, line } : null;
      return update(wanted, stale);
    },
  };
}
