// What the Logs and Live tabs show while no hub runs.

import { change } from "../../notices.js";
import { button, empty } from "../../parts.js";

export function noHub(onStarted) {
  return empty(
    "No hub is running",
    "The hub takes logs and widgets from your running programs. Start it here, or with `aidex log serve`.",
    button("Start the hub", () => change("log serve").then(onStarted), "primary"),
  );
}
