// Each part of the Code tab loads what the address asks of it, and only the latest answer counts.

import { Failure } from "../../api.js";
import { differs, latest } from "../../timing.js";

/** Gives a function that calls `load(options, wanted)` if `wanted` is new or what is shown is `stale`. */
export function loader(signal, load, onFailure) {
  const [next, isNew] = [latest(signal), differs()];
  return async (wanted, stale) => {
    if (!isNew(wanted) && !stale) return;
    try {
      await load({ signal: next() }, wanted);
    } catch (error) {
      if (error instanceof Failure) onFailure(error);
      else if (error.name !== "AbortError") throw error;
    }
  };
}
