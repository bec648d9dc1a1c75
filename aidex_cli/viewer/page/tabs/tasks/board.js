// The columns of tasks. Dragging a card to another column changes its status.

import { ask } from "../../api.js";
import { fill, h } from "../../dom.js";
import { ago, moment } from "../../format.js";
import { change } from "../../notices.js";
import { badge, button, empty, failed, heading } from "../../parts.js";
import { amended, current } from "../../route.js";
import { differs, poll } from "../../timing.js";

export const STATUSES = { backlog: "Backlog", active: "Active", done: "Done", cancelled: "Cancelled" };
const PAGE = 50;
const DRAGGED = "application/x-aidex-task";

export function marks(task) {
  const due = task.due && badge(`due ${ago(task.due)}`, task.overdue ? "red" : "yellow");
  if (due) due.title = moment(task.due);
  return [
    task.priority === 1 && badge("high", "orange"),
    task.priority === 3 && badge("low"),
    ["backlog", "active"].includes(task.status) && due,
    task.interval && badge(`every ${task.interval}`, "purple"),
    task.failure && badge("failing", "red"),
  ];
}

function card(task, chosen) {
  return h(
    "a.card",
    {
      href: amended({ task: task.id, note: "" }),
      ariaCurrent: `${task.id}` === chosen,
      "data-key": task.id,
      ondragstart: (event) => event.dataTransfer.setData(DRAGGED, task.id),
    },
    h("span.title", task.title),
    task.summary && h("small", task.summary),
    h(
      ".inline",
      h("small", `#${task.id}`),
      marks(task),
      task.tags?.map((tag) => badge(tag, "blue")),
    ),
  );
}

function sideways(event) {
  const way = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[event.key];
  let lane = way && event.target.closest(".lane")?.[way];
  while (lane && !lane.querySelector("a")) lane = lane[way];
  lane?.querySelector("a").focus();
}

export function board(signal, onChange) {
  const element = h(".scroll.board", { onkeydown: sideways });
  const limits = Object.fromEntries(Object.keys(STATUSES).map((status) => [status, PAGE]));
  const isNew = differs();

  function lane(status, { records, more = 0 }, chosen) {
    const ondrop = async (event) => {
      event.preventDefault();
      await change("task update", { id: event.dataTransfer.getData(DRAGGED), status });
      onChange();
    };
    const ondragover = (event) => {
      if (event.dataTransfer.types.includes(DRAGGED)) event.preventDefault();
    };
    const showMore = () => {
      limits[status] += PAGE;
      refresh();
    };
    return h(
      "section.lane",
      { "data-list": "", "data-status": status, ondrop, ondragover },
      heading(STATUSES[status], records.length + more),
      records.map((task) => card(task, chosen)),
      more > 0 && button("Show more", showMore, "quiet"),
    );
  }

  const refresh = poll(
    signal,
    1000,
    async () => {
      const { params } = current();
      const filter = { query: params.q, tag: params.tag && [params.tag] };
      const asked = Object.entries(limits).map(([status, limit]) =>
        ask("task list", { ...filter, status, limit }, { signal }),
      );
      const pages = await Promise.all(asked);
      if (!isNew([pages, params, new Date().getMinutes()])) return;
      if (pages.some((page) => page.records.length)) {
        fill(
          element,
          Object.keys(STATUSES).map((status, at) => lane(status, pages[at], params.task)),
        );
      } else if (params.q || params.tag) {
        fill(element, empty("No task matches", "Clear the filter to see them all."));
      } else {
        fill(
          element,
          empty(
            "No tasks yet",
            'Add one with New task, or `aidex task add "Title"`. Your agents see the same list.',
          ),
        );
      }
    },
    (error) => isNew(error.message) && fill(element, failed(error)),
  );

  return { element, refresh };
}
