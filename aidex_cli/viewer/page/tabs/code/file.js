// One file: its source, and its signatures beside it.

import { post, records } from "../../api.js";
import { fill, h } from "../../dom.js";
import { count } from "../../format.js";
import { copy } from "../../notices.js";
import { button, failed, heading } from "../../parts.js";
import { current, link } from "../../route.js";
import { differs } from "../../timing.js";
import { loader } from "./loader.js";
import { sourceView } from "./source.js";

// A kind's colour and mark. Any other is a type, marked by its first letter.
const KINDS = {
  function: ["purple", "ƒ"],
  method: ["purple", "ƒ"],
  field: ["blue", "•"],
  variable: ["blue", "="],
  constant: ["orange", "="],
};
const MOST_SIGNATURES = 3000;

/** The parameters and whatever else follows the name. */
function afterName(signature, name) {
  const at = signature.indexOf(`${name}(`);
  return at >= 0 && signature.slice(at + name.length);
}

function signature({ path, line, kind, name, symbol, signature = "" }) {
  const [tone, mark] = KINDS[kind] ?? ["cyan", kind[0].toUpperCase()];
  const row = h(
    "a.row",
    { href: link("code", { path, line }), title: signature, "data-key": `${line} ${symbol}` },
    h("span.kind", { "data-tone": tone, title: kind }, mark),
    h("span.mono.clip", name, h("span.muted", afterName(signature, name))),
  );
  row.style.setProperty("--depth", symbol.slice(0, -name.length).split(".").length - 1);
  return row;
}

export function fileView(signal) {
  const source = sourceView(signal);
  const [bar, problem, signatures] = [
    h(".toolbar"),
    h(".scroll", { hidden: true }),
    h(".scroll.outline", { "data-list": "" }),
  ];
  const outline = h("aside.side.signatures", h(".toolbar", heading("Signatures")), signatures);
  const element = h(".panes.file", h(".pane", bar, problem, source.element), outline);
  const [isNewText, isNewOutline, isNewPlace] = [differs(), differs(), differs()];
  let [shown, hasSymbols] = [undefined, true];

  function title(path, ...rest) {
    const cut = path.lastIndexOf("/") + 1;
    fill(bar, h("span.clip.grow", h("span.muted", path.slice(0, cut)), h("b", path.slice(cut))), rest);
  }

  function point() {
    const { path, line, name } = current().params;
    if (path === shown) source.point(Number(line), name, isNewPlace([path, line]));
  }

  const update = loader(
    signal,
    async (options, path) => {
      if (!path) return isNewPlace(null);
      const given = { no_refresh: true };
      const [pieces, symbols] = await Promise.all([
        records("show", { ...given, target: [`./${path}`] }, options),
        records("sig", { ...given, path: [`./${path}`], limit: MOST_SIGNATURES }, options),
      ]);
      hasSymbols = symbols.length > 0;
      if (isNewOutline([path, symbols])) fill(signatures, symbols.map(signature));
      const text = pieces
        .filter((each) => each.end_line && !each.id)
        .map((each) => each.source ?? "")
        .join("\n");
      [problem.hidden, source.element.hidden, shown] = [true, false, path];
      if (isNewText([path, text])) {
        title(
          path,
          h("small", count(source.setText(text), "line")),
          button("Copy path", () => copy(path), "small"),
        );
      }
      point();
      if (!source.isColoured()) source.setColours((await post("colour", { path, text }, options)).lines);
    },
    (error) => {
      [problem.hidden, source.element.hidden] = [false, true];
      [isNewText, isNewOutline].forEach((forget) => forget(null));
      title(current().params.path ?? "");
      fill(problem, failed(error));
      fill(signatures);
    },
  );

  return {
    element,
    outline,
    hasSymbols: () => hasSymbols,
    show({ path }, stale) {
      element.hidden = !path;
      if (path) point();
      return update(path, stale);
    },
  };
}
