// What the Code tab shows while no file is open: the project in brief, and what has changed.

import { ask, records } from "../../api.js";
import { fill, h } from "../../dom.js";
import { baseName, count } from "../../format.js";
import { markdown } from "../../markdown.js";
import { badge, empty, failed, figures, heading } from "../../parts.js";
import { current, link } from "../../route.js";
import { loader } from "./loader.js";

const TONES = { added: "green", changed: "yellow", renamed: "blue", removed: "red" };
const SHADES = ["blue", "purple", "cyan", "green", "orange", "yellow"];
const MOST_CHANGES = 30;

const place = ({ path, line }, ...content) =>
  h("a.row", { href: link("code", { path, line }), "data-key": `${path}:${line}` }, content);

function languages(found) {
  const parts = found.slice(0, SHADES.length).map((each, at) => ({ ...each, tone: SHADES[at] }));
  const share = ({ tone, lines }) => {
    const part = h("i", { "data-tone": tone });
    part.style.flex = lines ?? 0;
    return part;
  };
  return [
    h(".shares", parts.map(share)),
    h(
      ".inline",
      parts.map((each) => badge(`${each.name}, ${count(each.files, "file")}`, each.tone)),
    ),
  ];
}

function changed(record) {
  const { change, path, symbol } = record;
  const content = [
    badge(change, TONES[change]),
    h("span.mono.clip.grow", symbol ?? path),
    symbol && h("small.clip", path),
  ];
  return change === "removed" && !symbol ? h(".row", content) : place(record, content);
}

export function overview(signal) {
  const [about, recent] = [h(".stack"), h(".stack")];
  const element = h(".pane", h(".scroll", h(".column.stack.overview", about, recent)));
  const section = (title, rows) =>
    rows?.length > 0 && h("section", heading(title), h(".rows", { "data-list": "" }, rows));

  const update = loader(
    signal,
    async (options, wanted) => {
      if (!wanted) return;
      const found = Object.groupBy(
        await records("summary show", { no_refresh: true }, options),
        (each) => each.type,
      );
      const {
        project: [project],
        section: sections = [],
        language = [],
      } = found;
      const texts = await markdown(
        sections.map((each) => each.text),
        options.signal,
      );
      fill(
        about,
        h("h1", baseName(current().params.project)),
        figures({ files: project.files, symbols: project.symbols, lines: project.lines }),
        language.length
          ? languages(language)
          : empty(
              "No code here yet",
              "Source files appear as soon as they are saved. All files shows the rest.",
            ),
        sections.map((each, at) => h("section", heading(each.section), texts[at])),
        h(
          ".pair",
          section(
            "Most used types",
            found.type?.map((each) =>
              place(each, h("span.mono.clip", each.symbol), h("small.clip.grow.right", each.path)),
            ),
          ),
          section(
            "Entry points",
            found.entry_point?.map((each) => place(each, h("span.mono.clip", each.path))),
          ),
        ),
      );
      const given = { since: "1d", type: ["file", "symbol"], limit: MOST_CHANGES, no_refresh: true };
      const changes = await ask("changes", given, options);
      fill(
        recent,
        section("Changed in the last day", changes.records.map(changed)),
        changes.more && h("small", h("code", "aidex changes"), " lists the rest."),
      );
    },
    (error) => fill(about, failed(error)),
  );

  return {
    element,
    show({ path }, stale) {
      return update(!path, stale);
    },
  };
}
