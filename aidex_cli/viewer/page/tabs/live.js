// The Live tab: the hub's widgets, each in a slot that stays where it is.

import { records } from "../api.js";
import { fill, h, write } from "../dom.js";
import { count } from "../format.js";
import { change } from "../notices.js";
import { button, empty, failed, heading } from "../parts.js";
import { differs, poll } from "../timing.js";
import { noHub } from "./live/hub.js";
import { widget } from "./live/widgets.js";

const FRAME = 100;

export function mount(root, signal) {
  let [cards, paused] = [new Map(), false];
  const isNewLayout = differs();
  const [board, total] = [h(".scroll.padded"), h("span.muted.grow")];
  const run = (command, given) => () => change(command, given).then(() => hurry());
  const start = button("Start demo", run("panel demo"));
  const stop = button("Stop demo", run("panel demo", { stop: true }), "", { hidden: true });
  const pause = button("Pause", () => (pause.ariaPressed = paused = !paused), "", {
    ariaPressed: false,
    "data-shortcut": " ",
  });
  const toolbar = h(".toolbar", total, start, stop, pause, button("Clear", run("panel clear"), "danger"));
  fill(root, toolbar, board);

  const keyOf = ({ id, type, value }) => `${type} ${type === "gauge" && typeof value === "number"} ${id}`;

  function layOut(widgets) {
    cards = new Map(widgets.map((each) => [keyOf(each), cards.get(keyOf(each)) ?? widget(each)]));
    const groups = [...Map.groupBy(widgets, (each) => each.group)].map(([group, members]) =>
      h(
        "section",
        heading(group),
        h(
          ".slots",
          members.map((each) => cards.get(keyOf(each)).element),
        ),
      ),
    );
    const advice =
      "Post widgets to the hub's `/panel`, or try `aidex panel set queue 42 --type gauge`. The demo shows all eight types.";
    fill(board, widgets.length ? groups : empty("No widgets yet", advice));
  }

  const hurry = poll(
    signal,
    FRAME,
    async () => {
      if (paused) return;
      const asked = performance.now();
      const widgets = await records("panel list", {}, { signal });
      if (paused) return;
      if (isNewLayout(widgets.map((each) => [keyOf(each), each.group]))) layOut(widgets);
      for (const each of widgets) cards.get(keyOf(each)).show(each, asked);
      write(total, count(widgets.length, "widget"));
      stop.hidden = !widgets.some(
        ({ id, stale, type }) => id.startsWith("demo_") && type === "plot" && !stale,
      );
      start.hidden = !stop.hidden;
    },
    (error) => {
      write(total, "");
      [start.hidden, stop.hidden] = [false, true];
      if (isNewLayout(error.message))
        fill(board, error.code === "unavailable" ? noHub(() => hurry()) : failed(error));
    },
    { rest: 1 },
  );
}
