// Numbers, times and paths as people read them.

export const number = (value = 0) => value.toLocaleString("en");

export const count = (value = 0, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

export const baseName = (path) => path.split(/[\\/]/).findLast(Boolean) ?? path;

export const words = (name) => name.replaceAll("_", " ");

const UNITS = { year: 31_536_000, month: 2_592_000, day: 86_400, hour: 3600, minute: 60 };
const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

/** "3 hours ago", "tomorrow". */
export function ago(time) {
  const seconds = (new Date(time) - Date.now()) / 1000;
  const [unit, size] = Object.entries(UNITS).find(([, size]) => Math.abs(seconds) >= size * 0.98) ?? [];
  return unit ? relative.format(Math.round(seconds / size), unit) : "now";
}

export const moment = (time) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
