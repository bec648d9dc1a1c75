// Sharing a namespace as a pack, and taking one in. Each shows a preview first.

import { ask, Failure, records } from "../../api.js";
import { form } from "../../dialogs.js";
import { fill, h } from "../../dom.js";
import { count } from "../../format.js";
import { change, notify } from "../../notices.js";
import { badge, button, field, figures, heading, remarks, select, sentence } from "../../parts.js";
import { amended, go } from "../../route.js";
import { debounced, latest } from "../../timing.js";
import { conflict } from "./health.js";

const MOST = 300;
const MOST_BYTES = 32 << 20;

/** Gives a function that fills `element` with what `load` makes, or with why it could not. */
function previewer(element, load) {
  const next = latest(new AbortController().signal);
  return async () => {
    try {
      fill(element, await load({ signal: next() }));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      fill(element, h("p.problem", sentence(error.message)));
    }
  };
}

/** `text`, with the words that `other` lacks in `tag`. */
function contrasted(text, other, tag) {
  const kept = new Set(other.split(/\s+/));
  return h(
    "p.plain",
    text.split(/(\s+)/).map((word) => (kept.has(word) || !word.trim() ? word : h(tag, word))),
  );
}

function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/json" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function exportPack(namespace) {
  const preview = h(".stack.capped");
  const given = () => ({ namespace, level: level.value, redact: terms.value });
  const show = previewer(preview, async (options) => {
    const page = await ask("graph export", { ...given(), preview: true, limit: MOST }, options);
    const {
      pack: [pack],
      rule = [],
      redacted = [],
      lost = [],
    } = Object.groupBy(page.records, (each) => each.type);
    const { entities, facts, relations, redactions } = pack;
    return [
      remarks(page.warnings),
      figures({ entities, facts, relations, redactions }),
      rule.length > 0 &&
        h(
          ".inline",
          rule.map((each) => badge(`${each.description}: ${each.count}`, "yellow")),
        ),
      redacted.length
        ? h(
            ".redactions",
            heading("Before"),
            heading("After"),
            redacted.map(({ before, after }) => [
              contrasted(before, after, "del"),
              contrasted(after, before, "ins"),
            ]),
          )
        : h("p.muted", "Nothing needs redacting."),
      lost.length > 0 && [
        heading("Left out", lost.length),
        lost.map((each) => h("", h("span.clip", each.text), h("small", each.reason))),
      ],
      page.more && h("small", sentence("`aidex graph export --preview` lists the rest.")),
    ];
  });
  const level = select(
    { standard: "Standard", strict: "Strict: also tickets and hosts" },
    { onchange: show },
  );
  const terms = h("input", {
    placeholder: "Acme, Project Falcon",
    oninput: debounced(new AbortController().signal, 250, show),
  });
  const fields = [h(".fields", field("Redaction", level), field("Also take out", terms)), preview];
  form(`Export ${namespace}`, fields, "Download", async () => {
    const [{ name, content }] = await change("graph export", { ...given(), output: "-" });
    download(name, content);
  }).classList.add("wide");
  return show();
}

export function importPack(_, onChange) {
  const [preview, imported] = [h(".stack.capped"), h(".rows")];

  async function given() {
    const [chosen] = picker.files;
    const refuse = (message) => new Failure({ error: "bad_input", message });
    if (chosen.size > MOST_BYTES) throw refuse("That is over 32 MiB. Use `aidex graph import`.");
    const file = await chosen.text();
    // The command takes anything that does not look like a pack for a path.
    if (!/^\s*\{/.test(file) || !file.includes('"format"'))
      throw refuse(`${chosen.name} is not a pack. Choose an .axon-graph.json file.`);
    return { file, namespace: into.value || undefined };
  }

  const show = previewer(preview, async (options) => {
    if (!picker.files.length) return null;
    const {
      records: [pack, ...rest],
      warnings,
    } = await ask("graph import", { ...(await given()), preview: true, limit: MOST }, options);
    into.placeholder = pack.namespace;
    return [
      remarks([...warnings, ...(pack.already_imported ? ["This pack is imported already."] : [])]),
      figures({
        "new entities": pack.new_entities,
        "new facts": pack.new_facts,
        "new relations": pack.new_relations,
        redactions: pack.redactions,
      }),
      rest.filter((each) => each.type === "conflict").map((each) => conflict(each)),
      h(
        "dl",
        rest
          .filter((each) => each.type === "fact")
          .map((each) => [h("dt.clip", each.entity), h("dd", each.text)]),
      ),
    ];
  });

  async function listPacks() {
    const remove =
      ({ digest, namespace }) =>
      async () => {
        await change("graph packs", { remove: digest, namespace: [namespace] });
        onChange();
        await listPacks();
      };
    const packs = await records("graph packs");
    const rows = packs.map((pack) =>
      h(
        ".row",
        h("span.clip.grow", pack.title ?? pack.digest),
        h("small", `${count(pack.facts, "fact")} in ${pack.namespace}`),
        button("Remove", remove(pack), "small.danger"),
      ),
    );
    fill(imported, packs.length > 0 && heading("Imported", packs.length), rows);
  }

  const picker = h("input", { type: "file", accept: ".json", required: true, onchange: show });
  const into = h("input", { placeholder: "The pack's title", onchange: show });
  form(
    "Import a pack",
    [h(".fields", field("Pack", picker), field("Into namespace", into)), preview, imported],
    "Import",
    async () => {
      const [pack] = await change("graph import", await given());
      notify(`Imported ${count(pack.facts, "fact")} into ${pack.namespace}.`, { tone: "green" });
      go(amended({ namespace: pack.namespace, entity: "", around: "" }));
      onChange();
    },
  ).classList.add("wide");
  return listPacks();
}
