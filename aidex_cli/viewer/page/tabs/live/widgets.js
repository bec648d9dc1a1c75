// The eight widgets. Each builds its parts once, and gives a function that shows a record in them.

import { colour, h, write } from "../../dom.js";
import { change } from "../../notices.js";

const SAMPLES = 200;
const ARC = "M 19 74 A 42 42 0 1 1 95 74";

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const figure = (value, decimals) =>
  typeof value !== "number"
    ? (value ?? "")
    : decimals === undefined
      ? `${+value.toPrecision(Number.isInteger(value) ? 16 : 6)}`
      : value.toFixed(decimals).replace(/^-(?=[0.]+$)/, "");

const reading = ({ value, decimals, unit }) => `${figure(value, decimals)} ${unit ?? ""}`.trim();

function share(value, { min, max, scale }) {
  const at = scale === "log" ? (each) => Math.log(Math.max(each, 1)) : Number;
  return Math.min(1, Math.max(0, (at(value) - at(min)) / (at(max) - at(min)) || 0));
}

const TYPES = {
  label: ({ output }) => [[output]],

  progress() {
    const bar = h("");
    return [[h(".bar", bar)], (record) => (bar.style.width = `${100 * share(record.value, record)}%`)];
  },

  gauge({ output, first }) {
    if (typeof first.value !== "number") return [[h(".lamp", h("i"), output)]];
    const arc = svg("path", { d: ARC, pathLength: 1 });
    const dial = svg("svg", { viewBox: "0 6 114 78" }, svg("path", { d: ARC }), arc);
    return [
      [h(".dial", dial, output)],
      (record) => arc.setAttribute("stroke-dasharray", `${share(record.value, record)} 2`),
    ];
  },

  plot() {
    const [area, line, statistics] = [svg("polygon", {}), svg("polyline", {}), h("small")];
    const show = (record) => {
      const { samples = [], low, mean, high, decimals } = record;
      const start = SAMPLES - samples.length;
      const points = samples
        .map((each, at) => `${start + at},${(99 - 98 * share(each, record)).toFixed(1)}`)
        .join(" ");
      line.setAttribute("points", points);
      area.setAttribute("points", `${start},100 ${points} ${SAMPLES - 1},100`);
      const [least, middle, most] = [low, mean, high].map((each) => figure(each, decimals));
      write(statistics, samples.length ? `min ${least}   mean ${middle}   max ${most}` : "no samples");
    };
    return [
      [
        svg("svg", { viewBox: `0 0 ${SAMPLES - 1} 100`, preserveAspectRatio: "none" }, area, line),
        statistics,
      ],
      show,
    ];
  },

  slider: (parts) => numeric("range", "input", parts),

  number: (parts) => numeric("number", "change", parts),

  toggle({ output, send }) {
    const toggle = h("button", {
      role: "switch",
      onclick: () => send(toggle.ariaChecked === "true" ? 0 : 1),
    });
    output.hidden = true;
    const show = ({ value, unit, label }) => {
      const [on, off = "OFF"] = unit.split("|");
      Object.assign(toggle, { ariaChecked: Boolean(Number(value)), ariaLabel: label });
      write(toggle, Number(value) ? on : off);
    };
    return [[toggle], show];
  },

  button({ first }) {
    const button = h("button", { onclick: () => change("control press", { id: [first.id] }) });
    return [[button], ({ label }) => write(button, label)];
  },
};

function numeric(type, event, { send }) {
  let editing = false;
  const input = h("input", {
    type,
    oninput: () => (editing = type === "number"),
    onblur: () => (editing = false),
  });
  input.addEventListener(event, () => {
    editing = false;
    if (input.value === "") return;
    send(Math.min(Math.max(input.valueAsNumber, input.min), input.max));
  });
  const show = ({ min, max, step, value, label }) => {
    if (!editing) Object.assign(input, { min, max, step: step > 0 ? step : "any", ariaLabel: label });
    if (!editing && input.value !== `${value}` && typeof value === "number") input.value = value;
  };
  return [[input], show];
}

export function widget(first) {
  const [caption, output] = [h("span.clip"), h("output", { ariaLive: "off" })];
  const header = h("header", caption, output);
  // While the user's value is on its way, it is shown instead of the hub's. Only the newest one waits.
  let [record, wanted, sending, settled] = [first, null, false, 0];

  async function send(value) {
    wanted = value;
    draw();
    if (sending) return;
    sending = true;
    try {
      for (let sent; sent !== wanted;) await change("control set", { id: first.id, value: (sent = wanted) });
    } finally {
      [sending, settled] = [false, performance.now()];
    }
  }

  const [parts, show] = TYPES[first.type]({ output, send, first });
  const element = h(`.card.widget.${first.type}`, { "data-id": first.id }, header, parts);

  function draw() {
    const shown = wanted === null ? record : { ...record, value: wanted };
    write(caption, shown.label ?? "");
    write(output, reading(shown));
    element.style.setProperty("--tone", colour(shown.tone));
    element.classList.toggle("stale", shown.stale);
    show?.(shown);
  }

  return {
    element,
    /** `asked` is when the hub was asked for this record. */
    show(newer, asked) {
      record = newer;
      if (!sending && asked > settled) wanted = null;
      draw();
    },
  };
}
