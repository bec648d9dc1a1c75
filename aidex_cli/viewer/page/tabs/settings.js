// The Settings tab: the user's own switches.

import { records } from "../api.js";
import { fill, h } from "../dom.js";
import { change, notify } from "../notices.js";
import { badge, button, failed, field, progressBar, sentence } from "../parts.js";
import { clients } from "./settings/clients.js";

const PROVIDERS = ["anthropic", "huggingface", "ollama", "openai", "openrouter"];
// A setting's own help names others by their keys, which this page does not show.
const NAMES = { "llm.model": "the language model", "embed.model": "embedding model" };

export async function mount(root, signal) {
  let settings;
  try {
    settings = Object.fromEntries(
      (await records("config list", {}, { signal })).map((each) => [each.key, each]),
    );
  } catch (error) {
    return void fill(root, failed(error));
  }

  // Saves take turns, and a test waits for them: leaving a field to press its button starts both.
  let saving = Promise.resolve();
  async function save(key, value) {
    const { scope } = settings[key];
    const work = async () => {
      const given = { key, scope: scope === "project" ? scope : undefined };
      [settings[key]] = await (value.length
        ? change("config set", { ...given, value })
        : change("config unset", { key }));
      notify(`Saved ${key}.`, { tone: "green" });
    };
    saving = saving.then(work, work);
    await saving;
  }

  const helpOf = (key) => settings[key].help.replace(/\w+\.model/g, (name) => NAMES[name] ?? name);

  function text(label, key, more = {}) {
    const { value = "" } = settings[key];
    const onchange = () =>
      save(
        key,
        input.value.split("\n").filter((line) => line.trim()),
      );
    const input = h(more.rows ? "textarea" : "input", {
      value: [value].flat().join("\n"),
      onchange,
      spellcheck: false,
      ...more,
    });
    return field(label, input, helpOf(key));
  }

  function toggle(label, key, set = (on) => save(key, [`${on}`])) {
    const onchange = async () => {
      input.disabled = true;
      try {
        await set(input.checked);
      } finally {
        input.disabled = false;
        input.checked = (await records("config get", { key }))[0].value;
      }
    };
    const input = h("input", { type: "checkbox", checked: settings[key].value, onchange });
    return h("label.check", input, h("span", label, h("small", sentence(helpOf(key)))));
  }

  function tester(label, part) {
    const outcome = h("span.inline.grow", { role: "status" });
    const test = async () => {
      fill(outcome);
      await saving.catch(() => {});
      const { state, seconds, message } = (await change("config check")).find((each) => each.part === part);
      const detail =
        { ok: `Answered in ${seconds} s.`, off: "It is not turned on." }[state] ?? sentence(message);
      fill(outcome, badge(state, { ok: "green", failed: "red" }[state]), h("small.grow", detail));
    };
    return h(".inline", button(label, test), outcome);
  }

  const bar = progressBar();
  const embed = (on) =>
    on
      ? bar.during("Embedding", (live) => change("index", { embed: true }, live))
      : save("embed.enabled", ["false"]);
  const provider = text("Provider or address", "llm.endpoint");
  provider.querySelector("input").setAttribute("list", "providers");
  const section = (title, ...content) => h("section.card", h("h2", title), content);
  const sections = [
    section(
      "Embeddings",
      toggle("Search this project by meaning", "embed.enabled", embed),
      bar,
      text("Embedding model", "embed.model"),
      tester("Test embeddings", "embed"),
    ),
    section(
      "Language model",
      h(".fields", provider, text("Model name", "llm.model")),
      h(
        "datalist",
        { id: "providers" },
        PROVIDERS.map((value) => h("option", { value })),
      ),
      h(
        "small",
        sentence("Keys are never stored here. Put one in the environment, the keyring or `llm keys set`."),
      ),
      tester("Test connection", "llm"),
    ),
    section(
      "Privacy",
      toggle("Send this project's code", "llm.send_code"),
      toggle("Send transcripts", "llm.send_transcripts"),
      text("Private terms, one a line", "graph.private_terms", { rows: 2 }),
    ),
    section("Index", text("Left out, one pattern a line", "index.exclude", { rows: 2 })),
    section("Coding agents", clients(signal)),
  ];
  fill(root, h(".scroll", h(".column.stack", sections)));
}
