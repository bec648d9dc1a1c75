// The note that one conversation leaves for the next, and those before it.

import { ask, records } from "../../api.js";
import { form } from "../../dialogs.js";
import { fill, h } from "../../dom.js";
import { markdown } from "../../markdown.js";
import { change } from "../../notices.js";
import { button, failed, heading, when } from "../../parts.js";
import { amended } from "../../route.js";
import { differs, poll } from "../../timing.js";

const PAGE = 20;

/** `id` chooses a note of the history instead of the present one. */
export function showNote(panel, signal, id) {
  const isNew = differs();
  let limit = PAGE;

  function edit(note) {
    const text = h("textarea", { name: "text", rows: 14, value: note?.text, ariaLabel: "Note" });
    form(
      "Note",
      [text, h("small", "The note that this replaces goes to the history.")],
      "Save",
      async ({ text }) => {
        await (text.trim() ? change("note write", { text }) : change("note clear"));
        refresh();
      },
    );
  }

  const showMore = () => {
    limit += PAGE;
    refresh();
  };

  const refresh = poll(
    signal,
    1500,
    async () => {
      const [[note], history] = await Promise.all([
        records("note read", { id }, { signal }),
        ask("note history", { limit }, { signal }),
      ]);
      if (!isNew([note, history])) return;
      const [text] = await markdown([note?.text], signal);
      const action = id
        ? h("a.back", { href: amended({ note: "" }), "data-shortcut": "Escape" }, "Present note")
        : button(text ? "Edit note" : "Write a note", () => edit(note), "small");
      const earlier = history.records.map((each) =>
        h(
          "a",
          { href: amended({ note: each.id }), "data-key": `note ${each.id}` },
          when(each.archived ?? each.written),
          each.summary && h("p", h("b", each.summary)),
          h("p.brief", each.text),
        ),
      );
      fill(
        panel,
        heading(note?.archived ? "Earlier note" : "Note", undefined, action),
        text
          ? h(".card.note", text, when(note.written))
          : h("p.muted", "No note. The next conversation starts with what you leave here."),
        earlier.length > 0 && [
          heading("History", earlier.length + (history.more ?? 0)),
          h(".timeline", { "data-list": "" }, earlier),
        ],
        history.more && button("Show more", showMore, "quiet"),
      );
    },
    (error) => isNew(error.message) && fill(panel, failed(error)),
  );
  return refresh;
}
