// Small pieces that every tab uses.

import { h } from "./dom.js";
import { ago, moment, number } from "./format.js";

/** A message of aidex's, with its `commands` set as code. */
export const sentence = (text) => text.split("`").map((piece, at) => (at % 2 ? h("code", piece) : piece));

export const empty = (title, advice, ...actions) =>
  h(".empty", h("h2", title), h("p", sentence(advice)), actions.length > 0 && h(".buttons", actions));

export const failed = (error) => h(".empty.failed", { role: "alert" }, h("p", sentence(error.message)));

export const remarks = (warnings) => warnings.map((warning) => h("p.remark", sentence(warning)));

export const badge = (text, tone = "grey") => text && h("span.badge", { "data-tone": tone }, text);

export const when = (time) => time && h("time", { title: moment(time), dateTime: time }, ago(time));

export const heading = (title, total, ...rest) =>
  h("h3.heading", title, total !== undefined && h("span.total", number(total)), h("span.grow"), rest);

export const figures = (pairs) =>
  h(
    ".figures",
    Object.entries(pairs).map(([label, value]) => h("", h("b", number(value)), h("span", label))),
  );

/** A button that ignores clicks while its action runs. */
export function button(label, action, style = "", properties = {}) {
  const onclick = async (event) => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await action(event);
    } finally {
      element.ariaBusy = null;
    }
  };
  const element = h(`button.${style}`, { type: "button", onclick, ...properties }, label);
  return element;
}

/** `choices` maps values to captions. */
export const select = (choices, properties) =>
  h(
    "select",
    properties,
    Object.entries(choices).map(([value, text]) => h("option", { value }, text)),
  );

export const searchBox = (label, properties) =>
  h("input", { type: "search", placeholder: label, ariaLabel: label, spellcheck: false, ...properties });

export const field = (label, input, hint) =>
  h("label.field", h("span", label), input, hint && h("small", sentence(hint)));

/** A row of toggles. `show` takes the values that are on, joined by commas, as `onchange` gives them. */
export function chips(label, choices, onchange, { many = false } = {}) {
  let chosen = [];
  const toggled = (value) =>
    chosen.includes(value) ? chosen.filter((each) => each !== value) : [...chosen, value];
  const buttons = Object.entries(choices).map(([value, text]) =>
    h(
      "button",
      { type: "button", value, onclick: () => onchange(many ? toggled(value).join() : value) },
      text,
    ),
  );
  const element = h(".chips", { role: "group", ariaLabel: label }, buttons);
  element.show = (values = "") => {
    chosen = values.split(",").filter(Boolean);
    for (const each of buttons) each.ariaPressed = chosen.includes(each.value);
  };
  return element;
}

/** A bar for a command's progress: pass `step` as `onProgress`, or let `during` show it throughout. */
export function progressBar() {
  const [bar, label] = [h("progress"), h("span")];
  const element = h(".progress", { hidden: true }, bar, label);
  element.step = (text, done, total) => {
    element.hidden = false;
    if (total) Object.assign(bar, { max: total, value: done });
    else bar.removeAttribute("value");
    label.textContent = total ? `${text}: ${number(done)} of ${number(total)}` : text;
  };
  element.during = async (text, work) => {
    element.step(text);
    try {
      return await work({ onProgress: element.step });
    } finally {
      element.hidden = true;
    }
  };
  return element;
}
