// Light or dark: the system's choice, until the user makes one.

const root = document.documentElement;
if (localStorage.theme) root.dataset.theme = localStorage.theme;

const system = matchMedia("(prefers-color-scheme: dark)");
system.addEventListener("change", () => dispatchEvent(new Event("themechange")));

export function switchTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : system.matches;
  localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
  dispatchEvent(new Event("themechange"));
}
