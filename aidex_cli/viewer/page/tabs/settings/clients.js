// Registering aidex with the coding agents on this machine.

import { Failure, records } from "../../api.js";
import { fill, h } from "../../dom.js";
import { change } from "../../notices.js";
import { badge, button, sentence } from "../../parts.js";

export function clients(signal) {
  const element = h(".rows");

  function row([client, parts]) {
    const { state, file, reason } = parts.find((each) => each.part === "server");
    const registered = ["unchanged", "updated"].includes(state);
    const run = (remove) => () => change("setup", { client: [client], remove }).finally(refresh);
    const [label, tone] = {
      unchanged: ["registered", "green"],
      updated: ["out of date", "yellow"],
      skipped: ["unreadable", "red"],
    }[state] ?? ["not registered"];
    return h(
      ".row",
      { "data-client": client },
      h(".grow", h("b", client), h("small.clip", { title: file }, reason ? `${file}: ${reason}` : file)),
      badge(label, tone),
      state !== "unchanged" && button(registered ? "Update" : "Register", run(false)),
      registered && button("Remove", run(true), "danger"),
    );
  }

  async function refresh() {
    let [planned, problem] = [[], null];
    try {
      planned = await records("setup", { dry_run: true }, { signal });
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      problem = h("p.problem", sentence(error.message));
    }
    const none = h(
      "p.muted",
      sentence("No agent was found. Start yours once, or name it: `aidex setup claude-code`."),
    );
    fill(
      element,
      problem ?? (planned.length ? [...Map.groupBy(planned, (each) => each.client)].map(row) : none),
    );
  }

  refresh();
  return element;
}
