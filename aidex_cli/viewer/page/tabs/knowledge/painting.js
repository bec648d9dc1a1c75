// Drawing one frame of the graph, in the canvas's CSS pixels.

const MOST_LABELS = 70;
const MOST_EDGE_LABELS = 16;
const LABEL_CHARACTERS = 28;
const FADED = 0.25;

/** Ingested code goes by its symbol or its file's name. The panel has the whole of it. */
function short(name) {
  const [, file, symbol] = name.match(/^\S+\/([^\s/:]+\.\w+)(?::(\S+))?$/) ?? [];
  const text = symbol ?? file ?? name;
  return text.length <= LABEL_CHARACTERS ? text : `${text.slice(0, LABEL_CHARACTERS - 1)}…`;
}

export const radiusOf = (node, zoom) => Math.max(1.6, node.size * Math.min(zoom ** 0.7, 1.4));

/** `lit`, if given, is the set of nodes that stand out; `centre` is the node whose edges do. */
export function paint(pen, { nodes, edges, view, width, height, colours, lit, centre, chosen }) {
  for (const node of nodes) {
    node.left = width / 2 + (node.x - view.x) * view.zoom;
    node.top = height / 2 + (node.y - view.y) * view.zoom;
    node.outside =
      (node.left < -20) |
      ((node.left > width + 20) << 1) |
      ((node.top < -20) << 2) |
      ((node.top > height + 20) << 3);
  }
  pen.globalAlpha = 1;
  pen.fillStyle = colours.page;
  pen.fillRect(0, 0, width, height);

  // Hairlines are many times faster to draw than any wider stroke.
  const crowding = edges.length > 500 ? 0.5 : 1;
  lines(
    pen,
    edges,
    colours.muted,
    (lit ? 0.14 : 0.5) * crowding,
    edges.length > 500 ? 1 / devicePixelRatio : 1,
  );
  if (centre)
    lines(pen, centre.links, colours.accent, 0.9, centre.links.length > 100 ? 1 / devicePixelRatio : 1.5);
  if (edges.length <= 500) arrows(pen, edges, colours.muted, lit ? 0.14 : 0.8, view.zoom);
  if (centre) arrows(pen, centre.links, colours.accent, 1, view.zoom);

  const visible = nodes.filter((node) => !node.outside);
  for (const [tone, group] of Map.groupBy(visible, (node) => node.tone)) {
    pen.fillStyle = colours[tone];
    for (const node of group) {
      pen.globalAlpha = !lit || lit.has(node) ? 1 : FADED;
      const radius = radiusOf(node, view.zoom);
      if (radius < 2.2) {
        pen.fillRect(node.left - radius, node.top - radius, 2 * radius, 2 * radius);
        continue;
      }
      pen.beginPath();
      pen.arc(node.left, node.top, radius, 0, 2 * Math.PI);
      pen.fill();
    }
  }
  pen.globalAlpha = 1;
  if (chosen) {
    Object.assign(pen, { strokeStyle: colours.text, lineWidth: 1.5 });
    pen.beginPath();
    pen.arc(chosen.left, chosen.top, radiusOf(chosen, view.zoom) + 3, 0, 2 * Math.PI);
    pen.stroke();
  }

  const label = labeller(pen, colours, MOST_LABELS);
  const named = lit ? visible.filter((node) => lit.has(node) && node !== centre) : visible;
  for (const node of [...(centre ? [centre] : []), ...named.slice(0, 6 * MOST_LABELS)]) {
    const gap = radiusOf(node, view.zoom) + 11;
    [gap, -gap].some((offset) => label(short(node.name), node.left, node.top + offset, colours.text));
  }
  for (const { from, to, label: text } of centre?.links.length <= MOST_EDGE_LABELS ? centre.links : []) {
    label(short(text), (from.left + to.left) / 2, (from.top + to.top) / 2, colours.accent);
  }
}

function lines(pen, edges, strokeStyle, globalAlpha, lineWidth) {
  Object.assign(pen, { strokeStyle, globalAlpha, lineWidth });
  for (const [candidate, group] of Map.groupBy(edges, (edge) => edge.candidate)) {
    pen.setLineDash(candidate && group.length < 200 ? [4, 4] : []);
    pen.beginPath();
    for (const { from, to } of group) {
      if (from.outside & to.outside) continue;
      pen.moveTo(from.left, from.top);
      pen.lineTo(to.left, to.top);
    }
    pen.stroke();
  }
  pen.setLineDash([]);
}

function arrows(pen, edges, fillStyle, globalAlpha, zoom) {
  Object.assign(pen, { fillStyle, globalAlpha });
  for (const { from, to } of edges) {
    const length = Math.hypot(to.left - from.left, to.top - from.top);
    if (to.outside || length < 30) continue;
    const [x, y] = [(to.left - from.left) / length, (to.top - from.top) / length];
    const gap = radiusOf(to, zoom) + 2;
    const [left, top] = [to.left - x * gap, to.top - y * gap];
    pen.beginPath();
    pen.moveTo(left, top);
    pen.lineTo(left - 7 * x + 3 * y, top - 7 * y - 3 * x);
    pen.lineTo(left - 7 * x - 3 * y, top - 7 * y + 3 * x);
    pen.fill();
  }
}

/** Gives a function that writes a label unless it would cover an earlier one, and says whether it did. */
function labeller(pen, colours, most) {
  const taken = [];
  Object.assign(pen, { font: `12px ${colours.font}`, textAlign: "center", textBaseline: "middle" });
  return (text, x, y, colour) => {
    if (
      taken.length >= most ||
      taken.some((box) => Math.abs(box.y - y) < 15 && Math.abs(box.x - x) < box.half)
    )
      return false;
    const half = pen.measureText(text).width / 2 + 3;
    if (taken.some((box) => Math.abs(box.y - y) < 15 && Math.abs(box.x - x) < box.half + half)) return false;
    taken.push({ x, y, half });
    Object.assign(pen, { fillStyle: colours.page, globalAlpha: 0.75 });
    pen.fillRect(x - half, y - 7, 2 * half, 14);
    Object.assign(pen, { fillStyle: colour, globalAlpha: 1 });
    pen.fillText(text, x, y);
    return true;
  };
}
