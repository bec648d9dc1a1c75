// Asking again. The page only pulls, one request at a time, so a slow browser sees fewer frames.

import { Failure } from "./api.js";

// However slow a lookup is, repeating it takes at most a fifth of the time.
const REST = 4;
const AFTER_FAILURE = 1500;

/**
 * Run `step` now and then every `interval` ms while the page is visible, until `signal` aborts.
 * Returns a function that brings the next run forward.
 */
export function poll(signal, interval, step, onFailure, { rest = REST } = {}) {
  let wake = () => {};
  let again = false;
  const hurry = () => {
    again = true;
    wake();
  };
  document.addEventListener("visibilitychange", hurry, { signal });
  signal.addEventListener("abort", hurry);
  (async () => {
    let before = 0;
    while (!signal.aborted) {
      again = false;
      const started = performance.now();
      let pause = interval;
      try {
        await step();
      } catch (error) {
        if (signal.aborted) return;
        if (!(error instanceof Failure)) reportError(error);
        else if (error.code !== "offline") onFailure(error);
        pause = Math.max(pause, AFTER_FAILURE);
      }
      // One slow run, such as a first index, says little about the next.
      const taken = performance.now() - started;
      pause = Math.max(pause, rest * Math.min(taken, before));
      before = taken;
      if (again) continue;
      await new Promise((resolve) => {
        wake = resolve;
        if (!document.hidden) setTimeout(resolve, pause);
      });
    }
  })();
  return hurry;
}

/** A function that says whether its argument differs from the one before. */
export function differs() {
  let last;
  return (value) => last !== (last = JSON.stringify(value ?? null));
}

/** A function that gives a new signal and aborts the one before, so that only the latest answer is shown. */
export function latest(signal) {
  let controller;
  signal.addEventListener("abort", () => controller?.abort());
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

export function debounced(signal, delay, action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(() => signal.aborted || action(), delay);
  };
}
