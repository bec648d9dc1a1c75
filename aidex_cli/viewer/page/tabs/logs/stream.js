// A list of entries that keeps only the newest, and has elements only for those in view.

import { dialog } from "../../dialogs.js";
import { colour, h } from "../../dom.js";
import { count } from "../../format.js";
import { badge } from "../../parts.js";

const ROW = 22;
const MOST_ENTRIES = 10_000;
const MOST_CHARACTERS = 8_000_000;
const ROW_CHARACTERS = 400;
const TONES = { debug: "grey", info: "blue", warn: "yellow", error: "red" };
const STYLES = {
  bold: { fontWeight: "bold" },
  italic: { fontStyle: "italic" },
  white: { color: "var(--text)" },
  muted: { color: "var(--muted)" },
};

const styleOf = (word) =>
  Object.hasOwn(STYLES, word) ? STYLES[word] : colour(word) && { color: colour(word) };

/** A leading `{green,bold}` styles a message. Any other braces are part of it. */
function styled(selector, message) {
  const [prefix, names] = message.match(/^\{([#\w, ]{1,80})\} ?/) ?? [];
  const styles = names?.split(",").map((word) => styleOf(word.trim().toLowerCase()));
  if (!styles?.every(Boolean)) return h(selector, message);
  const element = h(selector, message.slice(prefix.length));
  Object.assign(element.style, ...styles);
  return element;
}

const brief = (text) => text.slice(0, ROW_CHARACTERS).replaceAll("\n", " ↵ ");

function inFull({ id, time, level, source, message, data }) {
  dialog(
    `Entry ${id}`,
    h(".inline", badge(level, TONES[level]), badge(source, "purple"), h("small", time)),
    styled("pre.plain", message),
    data && h("pre.block.plain", JSON.stringify(JSON.parse(data), null, 2)),
  ).classList.add("wide");
}

function row(entry) {
  if (entry.skipped) return h(".entry.gap", `${count(entry.skipped, "entry", "entries")} skipped to keep up`);
  const onkeydown = (event) => event.key === "Enter" && (event.preventDefault(), inFull(entry));
  return h(
    ".entry",
    {
      "data-tone": TONES[entry.level],
      "data-key": entry.id,
      tabIndex: -1,
      onkeydown,
      onclick: () => getSelection().isCollapsed && inFull(entry),
    },
    h("span.time", entry.time.slice(11, 23)),
    h("span.level", entry.level),
    h("span.from", brief(entry.source)),
    styled("span.message", brief(entry.message)),
    entry.data && h("span.data", brief(entry.data)),
  );
}

const sizeOf = ({ message = "", source = "", data = "" }) =>
  message.length + source.length + data.length + 60;

export function stream(signal, onFollow) {
  const rows = h("");
  const element = h(".scroll.stream", { role: "log", ariaLive: "off", tabIndex: 0, "data-list": "" }, rows);
  const drawn = new Map();
  let [entries, characters, following, top] = [[], 0, true, 0];

  function draw(dropped = 0) {
    rows.style.height = `${entries.length * ROW}px`;
    if (following) element.scrollTop = entries.length * ROW;
    else if (dropped) element.scrollTop = top - dropped * ROW;
    top = element.scrollTop;
    const first = Math.max(0, Math.floor(top / ROW) - 3);
    const shown = entries.slice(first, first + Math.ceil(element.clientHeight / ROW) + 6);
    for (const [entry, made] of drawn) {
      if (shown.includes(entry)) continue;
      made.remove();
      drawn.delete(entry);
    }
    let previous;
    shown.forEach((entry, at) => {
      if (!drawn.has(entry)) {
        drawn.set(entry, row(entry));
        if (previous) previous.after(drawn.get(entry));
        else rows.prepend(drawn.get(entry));
      }
      previous = drawn.get(entry);
      previous.style.top = `${(first + at) * ROW}px`;
    });
  }

  function follow(on) {
    onFollow((following = on));
    draw();
  }

  element.onscroll = () => {
    if (element.scrollTop === top || !element.clientHeight) return;
    follow(element.scrollTop + element.clientHeight >= element.scrollHeight - 2);
  };
  const resizing = new ResizeObserver(() => draw());
  resizing.observe(element);
  signal.addEventListener("abort", () => resizing.disconnect());

  return {
    element,
    follow,
    clear() {
      [entries, characters] = [[], 0];
      draw();
    },
    /** Add entries, oldest first, after a gap of `skipped`. Gives their size in characters. */
    add(added, skipped) {
      const before = characters;
      for (const entry of skipped ? [{ skipped }, ...added] : added) {
        if ("data" in entry) entry.data = JSON.stringify(entry.data);
        entry.message ??= "";
        entry.source ??= "";
        characters += sizeOf(entry);
        entries.push(entry);
      }
      const size = characters - before;
      let dropped = 0;
      while (entries.length - dropped > MOST_ENTRIES || characters > MOST_CHARACTERS) {
        characters -= sizeOf(entries[dropped++]);
      }
      entries.splice(0, dropped);
      draw(dropped);
      return size;
    },
  };
}
