// The Transcripts tab: past conversations by folder, and the chosen one in full.

import { ask } from "../api.js";
import { fill, h } from "../dom.js";
import { baseName } from "../format.js";
import { badge, button, chips, empty, failed, searchBox, when } from "../parts.js";
import { amend, amended, current } from "../route.js";
import { debounced, differs, latest, poll } from "../timing.js";
import { showConversation } from "./transcripts/conversation.js";

const PAGE = 200;

function row({ id, title, agent, model, updated, excluded }, chosen) {
  return h(
    "a.row",
    { href: amended({ id }), ariaCurrent: id === chosen, "data-key": id },
    h("span.clip", title ?? id),
    h(
      ".inline",
      badge(agent, "purple"),
      excluded && badge("excluded", "red"),
      h("small.clip.grow", model),
      when(updated),
    ),
  );
}

export function mount(root, signal) {
  const [next, isNewList, isNewChoice] = [latest(signal), differs(), differs()];
  let limit = PAGE;
  const text = searchBox("Filter transcripts", {
    oninput: debounced(signal, 150, () => amend({ q: text.value })),
  });
  const reach = chips("Whose transcripts", { project: "Project", all: "All" }, (value) =>
    amend({ all: value === "all" }),
  );
  const [list, pane] = [h(".scroll.conversations", { "data-list": "" }), h(".pane")];
  fill(root, h(".panes", h("aside.side", h(".toolbar", text, reach), list), pane));

  const showMore = () => {
    limit += PAGE;
    refresh();
  };

  const refresh = poll(
    signal,
    4000,
    async () => {
      const { params } = current();
      const { records, more } = await ask(
        "transcript list",
        { query: params.q && [params.q], all: Boolean(params.all), limit },
        { signal },
      );
      if (!isNewList([records, params, new Date().getMinutes()])) return;
      const folders = [...Map.groupBy(records, (each) => each.folder ?? "No folder")].map(([folder, held]) =>
        h(
          "section",
          h("h3.folder.clip", { title: folder }, baseName(folder)),
          held.map((each) => row(each, params.id)),
        ),
      );
      const advice =
        params.q || !params.all
          ? "Choose All, or clear the filter, to see any others."
          : "Those of Claude Code, Codex, Gemini CLI, CodeBuddy and WorkBuddy appear here.";
      fill(
        list,
        records.length ? folders : empty("No transcripts", advice),
        more && button("Show more", showMore, "small"),
      );
    },
    (error) => isNewList(error.message) && fill(list, failed(error)),
  );

  return (params) => {
    if (document.activeElement !== text) text.value = params.q ?? "";
    reach.show(params.all ? "all" : "project");
    refresh();
    if (!isNewChoice(params.id)) return;
    const running = next();
    if (params.id) showConversation(pane, running, params.id, refresh);
    else
      fill(
        pane,
        empty(
          "Choose a conversation",
          "You can read it, see what was learnt from it, and copy the command that resumes it.",
        ),
      );
  };
}
