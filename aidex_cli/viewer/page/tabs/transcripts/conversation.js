// One transcript: how to resume it, the knowledge that it produced, and its messages.

import { records } from "../../api.js";
import { fill, h } from "../../dom.js";
import { count, moment } from "../../format.js";
import { markdown } from "../../markdown.js";
import { copy } from "../../notices.js";
import { badge, button, failed, heading } from "../../parts.js";
import { link } from "../../route.js";
import { differs, poll } from "../../timing.js";
import { curate, statement } from "../knowledge/statement.js";

const PAGE = 100;

export function showConversation(pane, signal, id, onChange) {
  const [top, messages] = [h(".stack"), h(".stack")];
  fill(pane, h(".scroll", h(".column.stack", top, messages)));
  const [isNewTop, areNewMessages] = [differs(), differs()];
  let last = PAGE;

  const changed = () => {
    refresh();
    onChange();
  };
  const showEarlier = () => {
    last += 2 * PAGE;
    refresh();
  };

  function describe(transcript, knowledge) {
    const { title, agent, model, folder, branch, namespace, started, resume, ingested, excluded } =
      transcript;
    const [label, action] = excluded ? ["Restore", "restore"] : ["Exclude", "exclude"];
    const exclusion = button(
      label,
      () => curate(action, { target: [transcript.id] }, namespace, changed),
      "",
      {
        title: "Whether the graph may learn from this conversation",
      },
    );
    const advice = excluded
      ? "Excluded: nothing from it is recalled."
      : ingested
        ? "No facts came from it, but its passages can be recalled."
        : ["Not ingested yet. Use Ingest in ", h("a", { href: link("knowledge") }, "Knowledge"), "."];
    fill(
      top,
      h(".command", h("h2.grow", title ?? transcript.id), exclusion),
      h(
        ".inline",
        badge(agent, "purple"),
        badge(model),
        badge(branch, "cyan"),
        h("small", [started && moment(started), folder].filter(Boolean).join(" · ")),
      ),
      resume &&
        h(
          ".command",
          h("pre.block", resume),
          button("Copy", () => copy(resume), "", { title: "Copy the command that resumes it" }),
        ),
      heading("Knowledge", knowledge.length),
      knowledge.length
        ? h(
            ".pair.learnt",
            knowledge.map((each) => statement(each, changed, { named: true })),
          )
        : h("p.muted", advice),
    );
  }

  const refresh = poll(
    signal,
    5000,
    async () => {
      const [transcript, ...rest] = await records("transcript show", { id: [id], last }, { signal });
      const knowledge = rest.filter((each) => each.type !== "message");
      if (isNewTop([transcript, knowledge])) describe(transcript, knowledge);
      const pieces = rest.filter((each) => each.type === "message");
      if (!areNewMessages(pieces)) return;
      const turns = [...Map.groupBy(pieces, (each) => each.number).values()];
      const texts = await markdown(
        turns.map((turn) => turn.map((each) => each.text).join("")),
        signal,
      );
      const earlier = (pieces[0]?.number ?? 1) - 1;
      fill(
        messages,
        heading("Conversation", earlier + turns.length),
        earlier > 0 && button(`Show earlier (${count(earlier, "message")})`, showEarlier, "quiet"),
        turns.map(([{ role, time }], at) =>
          h(
            ".card.message",
            { "data-role": role },
            h("small", role === "user" ? "You" : transcript.agent, time && ` · ${moment(time)}`),
            texts[at],
          ),
        ),
      );
    },
    (error) => isNewTop(error.message) && fill(top, failed(error)),
  );
}
