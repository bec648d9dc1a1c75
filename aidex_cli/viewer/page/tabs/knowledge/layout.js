// Force-directed layout: nodes repel, edges pull, and the centre holds the rest together.
// A node is {x, y, dx, dy, links, held}; an edge is {from, to}.

const REPULSION = 420;
const EDGE_LENGTH = 55;
const GRAVITY = 0.05;
const FRICTION = 0.55;
// A cell this much farther away than it is wide repels as one body (Barnes and Hut), which makes a step n log n.
const FAR = 1;
const NEAREST = 12;

/** Cells of a quadtree, depth first. `end` is the place of the first cell that is not inside one. */
function divide(nodes, left, top, size, cells) {
  const cell = { x: 0, y: 0, mass: nodes.length, reach: 0, end: 0 };
  cells.push(cell);
  for (const node of nodes) {
    cell.x += node.x / nodes.length;
    cell.y += node.y / nodes.length;
  }
  if (nodes.length > 1 && size > 0.5) {
    const half = size / 2;
    const quarters = [[], [], [], []];
    for (const node of nodes) quarters[(node.x >= left + half) + 2 * (node.y >= top + half)].push(node);
    quarters.forEach(
      (inside, at) =>
        inside.length && divide(inside, left + half * (at & 1), top + half * (at >> 1), half, cells),
    );
    cell.reach = (size * FAR) ** 2;
  }
  cell.end = cells.length;
  return cells;
}

export function bounds(nodes) {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const { x, y } of nodes) {
    box.left = Math.min(box.left, x);
    box.right = Math.max(box.right, x);
    box.top = Math.min(box.top, y);
    box.bottom = Math.max(box.bottom, y);
  }
  return box;
}

/** The `at`th place of a sunflower spiral: even, and the same every time. */
export function seat(at) {
  const [radius, angle] = [26 * Math.sqrt(at + 0.5), at * Math.PI * (3 - Math.sqrt(5))];
  return { x: radius * Math.cos(angle), y: radius * Math.sin(angle), dx: 0, dy: 0 };
}

/** Move every node once. `heat`, from 1 down to 0, scales the forces. */
export function step(nodes, edges, heat) {
  const { left, top, right, bottom } = bounds(nodes);
  const cells = divide(nodes, left, top, Math.max(right - left, bottom - top) + 1, []);
  for (const node of nodes) {
    let [pushX, pushY] = [0, 0];
    for (let at = 0; at < cells.length;) {
      const cell = cells[at];
      const x = node.x - cell.x;
      const y = node.y - cell.y;
      const square = x * x + y * y;
      if (square < cell.reach) {
        at += 1;
        continue;
      }
      const force = cell.mass / Math.max(square, NEAREST * NEAREST);
      pushX += x * force;
      pushY += y * force;
      at = cell.end;
    }
    // What hangs on nothing is held closer, or it would drift far out and shrink the picture.
    const gravity = GRAVITY * (node.links.length ? 1 : 1.8);
    node.dx += (pushX * REPULSION - node.x * gravity) * heat;
    node.dy += (pushY * REPULSION - node.y * gravity * 1.4) * heat;
  }
  for (const { from, to } of edges) {
    const x = to.x + to.dx - from.x - from.dx;
    const y = to.y + to.dy - from.y - from.dy;
    const length = Math.sqrt(x * x + y * y) || 1;
    // The end with fewer edges gives way, so hubs stay calm.
    const pull = (((length - EDGE_LENGTH) / length) * heat) / Math.min(from.links.length, to.links.length);
    const share = from.links.length / (from.links.length + to.links.length);
    to.dx -= x * pull * share;
    to.dy -= y * pull * share;
    from.dx += x * pull * (1 - share);
    from.dy += y * pull * (1 - share);
  }
  for (const node of nodes) {
    node.dx *= node.held ? 0 : FRICTION;
    node.dy *= node.held ? 0 : FRICTION;
    node.x += node.dx;
    node.y += node.dy;
  }
}
