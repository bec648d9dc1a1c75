// The Search tab: `search` by meaning and words, or `query` by name, as you type.

import { ask, Failure } from "../api.js";
import { fill, h } from "../dom.js";
import { baseName } from "../format.js";
import { badge, button, chips, empty, failed, progressBar, remarks, searchBox, select } from "../parts.js";
import { amend, link } from "../route.js";
import { debounced, latest } from "../timing.js";

const PAGE = 20;
const MODES = {
  hybrid: "Words and meaning",
  semantic: "Meaning",
  exact: "Words",
  "name.exact": "Name is",
  "name.starts_with": "Name starts with",
  "name.contains": "Name contains",
  "name.regex": "Name matches regex",
};
const SCOPES = { project: "This project", linked: "With linked projects", all: "All projects" };
const SOURCES = { code: "Code", doc: "Docs", task: "Tasks", note: "Notes", fact: "Facts" };
const ROLES = {
  def: "Definitions",
  call: "Calls",
  import: "Imports",
  ref: "References",
  comment: "Comments",
};
const TONES = { code: "blue", def: "blue", doc: "cyan", task: "orange", note: "yellow", fact: "purple" };

/** In a question of several words, one is marked only where a word starts: "how" is not in "show". */
function marked(text = "", query) {
  const terms = query.match(/[\p{L}\p{N}]{3,}|\p{Ideographic}+/gu);
  if (!terms) return text;
  const pieces = text.split(new RegExp(`(${terms.join("|")})`, "iu"));
  const isInside = (at) => terms.length > 1 && /\p{Cased}$/u.test(pieces[at - 1]) && /^\p{Ll}/u.test(pieces[at]);
  return pieces.map((piece, at) => (at % 2 && !isInside(at) ? h("mark", piece) : piece));
}

function describe({
  source,
  path,
  line,
  symbol,
  id,
  title,
  entity,
  namespace,
  summary,
  archived,
  section,
  ...hit
}) {
  const project = hit.project ?? hit.checkout;
  if (source === "task") return [link("tasks", { task: id, project }), title, `#${id} · ${hit.status}`];
  if (source === "note")
    return [link("tasks", { note: id, project }), summary ?? section ?? "Note", archived && "history"];
  if (source === "fact") return [link("knowledge", { namespace, entity }), entity, namespace];
  return [link("code", { path, line, project }), symbol ?? baseName(path), `${path}:${line}`];
}

function card(hit, query, at) {
  const [href, title, place] = describe(hit);
  const from = hit.source ?? hit.role;
  const isCode = hit.source === "code" || hit.role;
  return h(
    "a.card.hit",
    { href, "data-key": at },
    h(
      ".inline",
      badge(hit.kind ?? from, TONES[from]),
      h("b.clip", title),
      h("small.clip.grow", place),
      hit.project && badge(baseName(hit.project)),
    ),
    hit.text && h(isCode ? "pre.brief" : "p.brief.muted", marked(hit.text, query)),
  );
}

export function mount(root, signal) {
  const next = latest(signal);
  let [params, shown] = [{}, null];
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    if (shown === text.value) results.querySelector("a.hit")?.click();
    else amend({ q: text.value });
  };
  const text = searchBox("Search code, docs, tasks, notes and facts", {
    onkeydown,
    oninput: debounced(signal, 120, () => amend({ q: text.value })),
  });
  text.classList.add("query");
  const mode = select(MODES, { ariaLabel: "Mode", onchange: () => amend({ mode: mode.value }) });
  const scope = select(SCOPES, { ariaLabel: "Scope", onchange: () => amend({ scope: scope.value }) });
  const source = chips("Sources", SOURCES, (source) => amend({ source }), { many: true });
  const role = chips("Roles", ROLES, (role) => amend({ role }), { many: true });
  const assist = button("Ask the model", () => search(PAGE, "all"), "quiet", {
    title: "Have the language model rewrite the query and rank the hits",
  });
  const [bar, results] = [progressBar(), h(".stack.hits", { "data-list": "" })];
  fill(
    root,
    h(
      ".scroll",
      h(".column.stack", text, h(".inline", mode, scope, source, role, h(".grow"), assist), bar, results),
    ),
  );
  text.focus();

  // The language model is asked only on request: every keystroke would be a paid call.
  async function search(limit, llm = "off") {
    const options = { signal: next(), onProgress: bar.step };
    const query = params.q?.trim();
    const [, byName] = mode.value.split(".");
    [source.hidden, assist.hidden, role.hidden, bar.hidden] = [
      Boolean(byName),
      Boolean(byName) || !query,
      !byName,
      true,
    ];
    if (!query)
      return fill(
        results,
        empty(
          "Ask in your own words",
          "Try “how are retries backed off”, or a name. Enter opens the best hit, and ↓ moves through the rest.",
        ),
      );
    if (llm !== "off") bar.step("Asking the model");
    const common = { scope: scope.value, limit };
    try {
      const { records, warnings, more } = await (byName
        ? ask(
            "query",
            {
              ...common,
              term: [query],
              mode: byName,
              role: params.role,
              ignore_case: query === query.toLowerCase(),
            },
            options,
          )
        : ask("search", { ...common, query, mode: mode.value, source: params.source, llm }, options));
      shown = params.q;
      fill(
        results,
        remarks(warnings),
        records.length
          ? records.map((hit, at) => card(hit, query, at))
          : empty("Nothing found", "Try other words, another mode or a wider scope."),
        (byName ? more : records.length === limit) &&
          button("Show more", () => search(limit * 3, llm), "quiet"),
      );
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      fill(results, failed(error));
    }
    bar.hidden = true;
  }

  return (given) => {
    params = given;
    if (!text.value || document.activeElement !== text) text.value = params.q ?? "";
    mode.value = Object.hasOwn(MODES, params.mode) ? params.mode : "hybrid";
    scope.value = Object.hasOwn(SCOPES, params.scope) ? params.scope : "project";
    source.show(params.source);
    role.show(params.role);
    return search(PAGE);
  };
}
