// The Code tab: the tree, a file with its signatures, and what is known of a symbol. It follows edits.

import { records } from "../api.js";
import { fill, h } from "../dom.js";
import { failed, progressBar } from "../parts.js";
import { current } from "../route.js";
import { differs, poll } from "../timing.js";
import { fileView } from "./code/file.js";
import { overview } from "./code/overview.js";
import { symbolPanel } from "./code/symbol.js";
import { tree } from "./code/tree.js";

// A commit changes no file, so git's view is also read every so often.
const GIT_INTERVAL = 15_000;

export function mount(root, signal) {
  const [files, file, summary, symbol] = [
    tree(signal),
    fileView(signal),
    overview(signal),
    symbolPanel(signal),
  ];
  const [hasChanged, indexing] = [differs(), progressBar()];
  const waiting = h(".empty", indexing);
  const panes = h(".panes", { hidden: true }, files.element, summary.element, file.element, symbol.element);
  fill(root, waiting, panes);
  let readAt = 0;

  /** With `stale`, what is shown already is read again. */
  async function show(params, stale) {
    if (panes.hidden) return;
    const shown = [file, symbol, files].map((part) => part.show(params, stale));
    file.outline.hidden = !symbol.element.hidden;
    summary.element.hidden = Boolean(params.path);
    // The overview is the slowest, and the server's threads take turns, so it goes last.
    await Promise.all(shown);
    await summary.show(current().params, stale);
  }

  // Only this lookup refreshes the index, so that the others need not.
  poll(
    signal,
    1000,
    async () => {
      const [status] = await records("status", {}, { signal, onProgress: indexing.step });
      const stale = hasChanged(status) || panes.hidden;
      [waiting.hidden, panes.hidden] = [true, false];
      const { params } = current();
      if (stale) await show(params, true);
      else if (performance.now() - readAt > GIT_INTERVAL)
        await Promise.all([files.show(params, true), file.show(params, true)]);
      // The index does not notice an edit to a file that it does not parse.
      else return file.hasSymbols() || file.show(params, true);
      readAt = performance.now();
    },
    (error) => {
      [waiting.hidden, panes.hidden] = [false, true];
      fill(waiting, failed(error));
    },
  );

  return (params) => show(params, false);
}
