// The graph on a canvas: pan, zoom, drag, hover and choose. Nothing is drawn while nothing moves.

import { fill, h } from "../../dom.js";
import { badge, button } from "../../parts.js";
import { bounds, seat, step } from "./layout.js";
import { paint, radiusOf } from "./painting.js";

const TONES = {
  decision: "orange",
  constraint: "red",
  service: "blue",
  module: "cyan",
  concept: "purple",
  note: "yellow",
  package: "orange",
  file: "cyan",
  type: "purple",
  class: "purple",
  function: "green",
  method: "green",
};
const COLOURS = ["page", "text", "muted", "accent", "grey", ...Object.values(TONES)];
const [COOLING, COLD] = [0.975, 0.01];
// A frame's share of layout. A small graph takes many steps in that time, and so is seen already settled.
const STEP_MILLISECONDS = 5;
const PANS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export const toneOf = (kind) => (Object.hasOwn(TONES, kind) ? TONES[kind] : "green");

function themeColours(element) {
  const colours = { font: getComputedStyle(element).fontFamily };
  for (const name of COLOURS) {
    element.style.color = `var(--${name})`;
    colours[name] = getComputedStyle(element).color;
  }
  return colours;
}

export function graphCanvas(signal, { onChoose, onFocus }) {
  const canvas = h("canvas", { tabIndex: 0, ariaLabel: "Knowledge graph" });
  const pen = canvas.getContext("2d", { alpha: false });
  const legend = h(".inline.legend");
  const control = (label, ariaLabel, key, action) =>
    button(label, action, "", { ariaLabel, title: `${ariaLabel} (${key})`, "data-shortcut": key });
  const controls = h(
    ".chips.zoom",
    control("+", "Zoom in", "+", () => zoom(1.4)),
    control("−", "Zoom out", "-", () => zoom(1 / 1.4)),
    control("Fit", "Fit", "0", () => fit(true)),
  );
  const element = h(".pane.graph", canvas, legend, controls);
  const view = { x: 0, y: 0, zoom: 1 };
  let [nodes, edges, heat, fitting, waiting] = [[], [], 0, true, false];
  let [width, height, colours, chosen, hovered, matches, drag] = [0, 0];

  function frame() {
    waiting = false;
    if (signal.aborted || !width) return;
    for (
      const until = performance.now() + STEP_MILLISECONDS;
      heat > COLD && performance.now() < until;
      heat *= COOLING
    ) {
      step(nodes, edges, heat);
    }
    if (fitting && nodes.length) {
      const { left, top, right, bottom } = bounds(nodes);
      const zoom = Math.min(2.2, (width - 160) / (right - left + 1), (height - 130) / (bottom - top + 1));
      Object.assign(view, { x: (left + right) / 2, y: (top + bottom) / 2, zoom: Math.max(zoom, 0.02) });
    }
    const centre = hovered ?? chosen;
    const lit = centre ? new Set([centre, ...centre.links.flatMap(({ from, to }) => [from, to])]) : matches;
    colours ??= themeColours(canvas);
    paint(pen, { nodes, edges, view, width, height, colours, lit, centre, chosen });
    canvas.ariaBusy = heat > COLD;
    if (heat > COLD) redraw();
  }

  function redraw() {
    if (!waiting) requestAnimationFrame(frame);
    waiting = true;
  }

  /** Whether the view follows the whole graph, as it does until the user moves it. */
  function fit(on) {
    fitting = on;
    redraw();
  }

  const inGraph = (x, y) => ({
    x: view.x + (x - width / 2) / view.zoom,
    y: view.y + (y - height / 2) / view.zoom,
  });

  function pan(x, y) {
    view.x += x / view.zoom;
    view.y += y / view.zoom;
    fit(false);
  }

  /** The point under (x, y) stays where it is. */
  function zoom(factor, x = width / 2, y = height / 2) {
    const before = inGraph(x, y);
    view.zoom = Math.min(8, Math.max(0.02, view.zoom * factor));
    const after = inGraph(x, y);
    pan((before.x - after.x) * view.zoom, (before.y - after.y) * view.zoom);
  }

  function nodeAt({ offsetX, offsetY }) {
    let [found, least] = [undefined, 5];
    for (const node of nodes) {
      const gap = Math.hypot(node.left - offsetX, node.top - offsetY) - radiusOf(node, view.zoom);
      if (gap < least) [found, least] = [node, gap];
    }
    return found;
  }

  function hover(node) {
    canvas.style.cursor = node ? "pointer" : "";
    if (hovered !== (hovered = node)) redraw();
  }

  canvas.onpointerdown = (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    drag = { node: nodeAt(event), x: event.offsetX, y: event.offsetY, moved: false };
  };
  canvas.onpointermove = (event) => {
    if (!drag) return hover(nodeAt(event));
    const { offsetX: x, offsetY: y } = event;
    if (!drag.moved && Math.hypot(x - drag.x, y - drag.y) < 4) return;
    if (drag.node) {
      Object.assign(drag.node, inGraph(x, y), { held: true });
      heat = Math.max(heat, 0.1);
      fit(false);
    } else pan(drag.x - x, drag.y - y);
    Object.assign(drag, { x, y, moved: true });
  };
  canvas.onpointerup = () => drag && !drag.moved && onChoose(drag.node);
  canvas.onlostpointercapture = () => (drag = undefined);
  canvas.onpointerleave = () => hover(undefined);
  canvas.ondblclick = (event) => nodeAt(event) && onFocus(nodeAt(event));
  canvas.onkeydown = (event) => {
    if (!PANS[event.key] || event.altKey) return;
    event.preventDefault();
    pan(...PANS[event.key].map((way) => way * 60));
  };
  const onWheel = (event) => {
    event.preventDefault();
    zoom(
      Math.exp(-event.deltaY * (event.deltaMode || event.ctrlKey ? 0.02 : 0.0015)),
      event.offsetX,
      event.offsetY,
    );
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });

  const resizing = new ResizeObserver(() => {
    [width, height] = [element.clientWidth, element.clientHeight];
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    if (waiting) return;
    frame();
  });
  resizing.observe(element);
  signal.addEventListener("abort", () => resizing.disconnect());
  const recolour = () => {
    colours = undefined;
    redraw();
  };
  addEventListener("themechange", recolour, { signal });

  /** The entities drawn whose name or alias holds this text. */
  const find = (text) => nodes.filter((node) => node.names.includes(text.trim().toLowerCase()));

  return {
    element,
    find,
    /** Entities that are drawn already keep their places, unless this is a `fresh` view. */
    setGraph(entities, relations, fresh) {
      const before = new Map(fresh ? [] : nodes.map((node) => [node.id, node]));
      const isSame =
        entities.length === before.size &&
        relations.length === edges.length &&
        entities.every(({ id }) => before.has(id));
      nodes = entities.map(({ id, name, kind, aliases = [], degree = 0, facts = 0 }, at) => {
        const { x, y, held = false } = before.get(id) ?? seat(at);
        const names = [name, ...aliases].join("\n").toLowerCase();
        const size = Math.min(15, 3.5 + 1.3 * Math.sqrt(degree + facts));
        return {
          id,
          name,
          kind,
          names,
          tone: toneOf(kind),
          size,
          x,
          y,
          dx: 0,
          dy: 0,
          held,
          links: [],
          left: 0,
          top: 0,
          outside: 0,
        };
      });
      const byId = new Map(nodes.map((node) => [node.id, node]));
      edges = relations.map((each) => ({
        from: byId.get(each.from_id),
        to: byId.get(each.to_id),
        label: each.label,
        candidate: each.state === "candidate",
      }));
      for (const edge of edges) for (const end of [edge.from, edge.to]) end.links.push(edge);
      const kinds = [...Map.groupBy(nodes, (node) => node.kind)].sort(
        (one, other) => other[1].length - one[1].length,
      );
      fill(
        legend,
        kinds.slice(0, 8).map(([kind]) => badge(kind, toneOf(kind))),
      );
      if (!isSame) heat = Math.max(heat, nodes.length > 1.5 * before.size ? 1 : 0.2);
      if (!nodes.length) heat = 0;
      fitting ||= fresh;
      hovered = undefined;
      redraw();
    },
    /** Choose an entity by name, and light those that match a search. */
    mark(name, text) {
      chosen = nodes.find((node) => node.name === name);
      matches = text?.trim() ? new Set(find(text)) : undefined;
      if (chosen?.outside) Object.assign(view, { x: chosen.x, y: chosen.y });
      redraw();
    },
  };
}
