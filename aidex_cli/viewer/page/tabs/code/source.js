// Source with line numbers. All of it is in the page as text; a block is coloured when it comes into view.

import { fill, h } from "../../dom.js";
import { amend, amended, go } from "../../route.js";

const LINE = 19;
const BLOCK = 80;
// Longer lines are generated, and nobody clicks in them.
const MOST_LINKED = 2000;
const NAME = /([\p{L}_$][\p{L}\p{N}_$]*)/u;
const UNLINKED = ["keyword", "comment", "string", "number"];

function run(style, text, name) {
  const linked = UNLINKED.includes(style) || text.length > MOST_LINKED ? [text] : text.split(NAME);
  const pieces = linked.map((piece, at) =>
    at % 2 ? h(`span.name.${piece === name ? "same" : ""}`, piece) : piece,
  );
  return style ? h(`span.is-${style}`, pieces) : pieces;
}

export function sourceView(signal) {
  const [marker, blocks] = [h(".marker", { hidden: true }), h("")];
  const sheet = h(".sheet", marker, blocks);
  const element = h(".scroll.source", { tabIndex: 0, ariaLabel: "Source" }, sheet);
  let [lines, colours, chosen] = [[], null, undefined];

  function paint(block) {
    const first = Number(block.dataset.first);
    const painted = lines.slice(first, first + BLOCK).map((line, at) => {
      const runs = colours?.[first + at] ?? ["", line];
      return [runs.map((text, index) => index % 2 === 1 && run(runs[index - 1], text, chosen)), "\n"];
    });
    fill(block.lastChild, painted);
  }

  const watching = new IntersectionObserver(
    (seen) => {
      for (const { target } of seen.filter((each) => each.isIntersecting)) {
        watching.unobserve(target);
        paint(target);
      }
    },
    { root: element, rootMargin: "400px" },
  );
  signal.addEventListener("abort", () => watching.disconnect());

  function repaint() {
    watching.disconnect();
    for (const block of blocks.children) watching.observe(block);
  }

  element.onclick = ({ target, clientY }) => {
    const line = Math.floor((clientY - sheet.getBoundingClientRect().top) / LINE) + 1;
    if (target.matches(".numbers")) amend({ line });
    else if (target.matches(".name") && getSelection().isCollapsed)
      go(amended({ line, name: target.textContent }));
  };

  return {
    element,
    isColoured: () => colours !== null,
    /** Gives the number of lines. */
    setText(text) {
      [lines, colours] = [text.split("\n"), null];
      const made = [];
      for (let first = 0; first < lines.length; first += BLOCK) {
        const part = lines.slice(first, first + BLOCK);
        const numbers = h(
          "pre.numbers",
          { ariaHidden: true },
          part.map((_, at) => first + at + 1).join("\n"),
        );
        const block = h(".block", { "data-first": first }, numbers, h("pre", part.join("\n")));
        block.style.height = `${part.length * LINE}px`;
        made.push(block);
      }
      const widest = lines.reduce((most, line) => Math.max(most, line.length), 0);
      sheet.style.setProperty("--widest", widest);
      fill(blocks, made);
      repaint();
      return lines.length;
    },
    setColours(found) {
      colours = found;
      repaint();
    },
    /** Mark a line and every use of a name. With `moved`, bring the line into view. */
    point(line, name, moved) {
      const top = (line - 1) * LINE;
      marker.hidden = !(line >= 1 && line <= lines.length);
      marker.style.top = `${top}px`;
      if (chosen !== (chosen = name)) repaint();
      const isInView = top >= element.scrollTop && top + LINE <= element.scrollTop + element.clientHeight;
      if (moved && !isInView) element.scrollTo(0, line ? top - element.clientHeight / 3 : 0);
    },
  };
}
