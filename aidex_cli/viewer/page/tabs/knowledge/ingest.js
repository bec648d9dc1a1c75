// Filling the graph from code, transcripts or notes, with progress.

import { ask } from "../../api.js";
import { form } from "../../dialogs.js";
import { fill, h } from "../../dom.js";
import { words } from "../../format.js";
import { field, figures, heading, progressBar, remarks, select } from "../../parts.js";

const KINDS = {
  code: "This project's code",
  transcripts: "Agents' transcripts",
  notes: "A folder of Markdown notes",
};

const counts = (record) =>
  figures(
    Object.fromEntries(
      Object.entries(record)
        .filter(([, value]) => typeof value === "number")
        .map(([name, value]) => [words(name), value]),
    ),
  );

export function ingest(namespace, onChange) {
  const [bar, outcome] = [progressBar(), h(".stack", { role: "status" })];
  const input = h("input", { name: "folder", placeholder: "~/notes" });
  const folder = field("Folder", input);
  const choose = () => {
    folder.hidden = input.disabled = kind.value !== "notes";
    fill(outcome);
  };
  const kind = select(KINDS, { name: "kind", onchange: choose });
  choose();
  const dry = h(
    "label.check",
    h("input", { type: "checkbox", name: "dry_run", value: "true" }),
    "Only report what would be read",
  );
  form(
    `Ingest into ${namespace}`,
    [field("Source", kind), folder, dry, bar, outcome],
    "Ingest",
    async (given) => {
      fill(outcome);
      const { records, warnings } = await bar.during("Reading", (live) =>
        ask("graph ingest", { ...given, folder: given.folder || undefined, namespace }, live),
      );
      fill(
        outcome,
        records.map((each) => [heading(each.type), counts(each)]),
        remarks(warnings),
      );
      onChange();
      return false;
    },
  );
}
