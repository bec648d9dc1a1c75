// The Logs tab: the hub's entries as they arrive.

import { ask, records } from "../api.js";
import { form } from "../dialogs.js";
import { fill, h, write } from "../dom.js";
import { count } from "../format.js";
import { change } from "../notices.js";
import { button, chips, failed, empty, searchBox, select } from "../parts.js";
import { amend } from "../route.js";
import { debounced, differs, latest, poll } from "../timing.js";
import { noHub } from "./live/hub.js";
import { stream } from "./logs/stream.js";

const FRAME = 100;
// A frame holds at most this many entries, and fewer if they are long. Older ones are skipped.
const FRAME_ENTRIES = 2000;
const FRAME_CHARACTERS = 1_000_000;
const FIRST_ENTRIES = 500;

export function mount(root, signal) {
  let [params, hub, paused] = [{}, null, false];
  const [next, isNewFilter, areNewSources] = [latest(signal), differs(), differs()];

  const levels = { debug: "Debug", info: "Info", warn: "Warn", error: "Error" };
  const level = chips("Levels", levels, (level) => amend({ level }), { many: true });
  const source = select({}, { ariaLabel: "Source", onchange: () => amend({ source: source.value }) });
  const text = searchBox("Filter by text", {
    oninput: debounced(signal, 150, () => amend({ q: text.value })),
  });
  const follow = button("Auto-scroll", () => list.follow(follow.ariaPressed !== "true"), "", {
    ariaPressed: true,
  });
  const pause = button("Pause", () => setPaused(!paused), "", { ariaPressed: false, "data-shortcut": " " });
  const erase = () => change("log clear").then(list.clear);
  const confirm = () => {
    const warning = `This deletes ${count(hub.entries, "stored entry", "stored entries")}, and cannot be undone.`;
    form("Clear the log", h("p", warning), "Delete", erase);
  };
  const clear = button("Clear", () => (hub?.persist ? confirm() : erase()), "danger");
  const list = stream(signal, (on) => (follow.ariaPressed = on));
  const [notice, status] = [h(".scroll", { hidden: true }), h(".status", " ")];
  const toolbar = h(".toolbar", text, level, source, h(".grow"), follow, pause, clear);
  fill(root, toolbar, notice, list.element, status);

  function say(message) {
    [notice.hidden, list.element.hidden] = [!message, Boolean(message)];
    fill(notice, message);
  }

  let hurry = () => {};
  function setPaused(on) {
    pause.ariaPressed = paused = on;
    hurry();
  }

  function restart() {
    const running = next();
    list.clear();
    if (!hub) return say(noHub(() => check()));
    const advice = `Programs post to \`${hub.url}/log\`. Or pipe one in: \`make 2>&1 | aidex log write -\``;
    const source = params.source && [params.source.replaceAll(",", "\\,")];
    const filter = { level: params.level, source, contains: params.q };
    const filtered = Object.values(filter).some(Boolean);
    let [after, limit] = [undefined, FIRST_ENTRIES];
    const step = async () => {
      if (paused && after !== undefined) return;
      const given = {
        ...filter,
        after: after || undefined,
        limit,
        order: "newest",
        wait: after === undefined ? "0s" : "2s",
      };
      const { records: entries, more } = await ask("log query", given, { signal: running });
      if (paused && after !== undefined) return;
      if (entries.length) {
        const skipped = after === undefined ? 0 : more;
        after = entries[0].id;
        say(null);
        const characters = list.add(entries.reverse(), skipped);
        limit = Math.min(FRAME_ENTRIES, Math.ceil((FRAME_CHARACTERS * entries.length) / characters));
      } else if (after === undefined) {
        after = 0;
        say(
          filtered
            ? empty("Nothing matches yet", "Loosen the filters, or wait.")
            : empty("No entries yet", advice),
        );
      }
    };
    const onFailure = (error) => (error.code === "unavailable" ? check() : say(failed(error)));
    hurry = poll(running, FRAME, step, onFailure, { rest: 0 });
  }

  function refresh() {
    const names = [...new Set([...(hub?.sources ?? []), params.source])].filter(Boolean).sort();
    if (areNewSources(names))
      fill(
        source,
        h("option", { value: "" }, "All sources"),
        names.map((value) => h("option", { value }, value)),
      );
    source.value = params.source ?? "";
    if (hub !== null && isNewFilter([params, hub?.started, hub?.pid])) restart();
  }

  const check = poll(
    signal,
    1500,
    async () => {
      [hub] = await records("log status", {}, { signal });
      write(status, hub ? `${count(hub.entries, "entry", "entries")} in the hub at ${hub.url}` : "No hub");
      refresh();
    },
    (error) => say(failed(error)),
  );

  return (given) => {
    params = given;
    level.show(params.level);
    if (document.activeElement !== text) text.value = params.q ?? "";
    refresh();
  };
}
