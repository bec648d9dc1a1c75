// The project's files. A folder is read when it is opened.

import { ask } from "../../api.js";
import { fill, h } from "../../dom.js";
import { baseName, count } from "../../format.js";
import { button, chips, failed } from "../../parts.js";
import { current, link } from "../../route.js";
import { differs } from "../../timing.js";
import { loader } from "./loader.js";

const GIT = { modified: ["M", "yellow"], untracked: ["U", "green"], committed: ["↑", "blue"] };
const PAGE = 1000;

const foldersOf = (path = "") => path.split("/").map((_, at, parts) => parts.slice(0, at).join("/"));

export function tree(signal) {
  const list = h(".scroll.tree", { role: "tree", ariaLabel: "Files", "data-list": "" });
  const kinds = chips("Files shown", { code: "Code", all: "All files" }, (value) => {
    localStorage.files = value;
    reload(true);
  });
  const home = h("a.grow", { href: link("code") }, "Overview");
  const element = h("aside.side.files", h(".toolbar", home, kinds), list);
  // The open folders with how many entries each shows, and what has been read of them.
  const open = new Map([["", PAGE]]);
  const read = new Map();
  const [isNewPath, isNewDrawing] = [differs(), differs()];
  let reveal = false;

  function toggle(path, wanted = !open.has(path), limit = PAGE) {
    if (wanted) open.set(path, limit);
    else open.delete(path);
    read.delete(path);
    return reload(false);
  }

  function row(entry, depth, chosen) {
    const { path, type, git, change, files, lines } = entry;
    const folder = type === "dir";
    const onkeydown = (event) => {
      if (event.key === "ArrowRight" && folder) toggle(path, true);
      else if (event.key === "ArrowLeft" && open.has(path)) toggle(path, false);
      else if (event.key === "ArrowLeft")
        list.querySelector(`[data-key="${CSS.escape(foldersOf(path).at(-1))}"]`)?.focus();
      else return;
      event.preventDefault();
    };
    const onclick = (event) => {
      event.preventDefault();
      toggle(path);
    };
    const title = [
      folder ? count(files, "file") : lines && count(lines, "line"),
      git,
      change && `${change} in the last day`,
    ];
    const made = h(
      "a.row",
      {
        role: "treeitem",
        ariaLevel: depth + 1,
        href: link("code", folder ? {} : { path }),
        title: title.filter(Boolean).join(", "),
        "data-key": path,
        onkeydown,
        ...(folder ? { onclick, ariaExpanded: open.has(path) } : { ariaCurrent: path === chosen }),
      },
      h("span.clip.grow", baseName(path)),
      change && h("i.recent"),
      GIT[git] && h("span.git", { "data-tone": GIT[git][1] }, GIT[git][0]),
    );
    made.style.setProperty("--depth", depth);
    return made;
  }

  function rows(folder, depth, chosen) {
    const { records = [], more } = (open.has(folder) && read.get(folder)) || {};
    return [
      records.map((entry) => [row(entry, depth, chosen), rows(entry.path, depth + 1, chosen)]),
      more && button("Show more", () => toggle(folder, true, open.get(folder) + PAGE), "small"),
    ];
  }

  function isInView(row) {
    const [own, all] = [row.getBoundingClientRect(), list.getBoundingClientRect()];
    return own.bottom > all.top && own.top < all.bottom;
  }

  function draw() {
    const chosen = current().params.path;
    if (isNewDrawing([[...read], [...open], chosen])) fill(list, rows("", 0, chosen));
    const shown = reveal && list.querySelector("[aria-current=true]");
    // A row that was clicked is in view, and must stay under the pointer.
    if (shown) shown.scrollIntoView({ block: isInView(shown) ? "nearest" : "center" });
    reveal &&= !shown;
  }

  // Git is slow in a large repository, so a folder's names are shown first.
  async function load(options, folder, git) {
    const given = {
      folder: folder || undefined,
      depth: 1,
      all: localStorage.files === "all",
      limit: open.get(folder),
      no_refresh: true,
    };
    try {
      read.set(folder, {
        git,
        ...(await ask("tree", git ? { ...given, git, since: "1d" } : given, options)),
      });
    } catch (error) {
      if (!folder || !["bad_input", "not_found"].includes(error.code)) throw error;
      open.delete(folder);
    }
  }

  const visible = () =>
    [...open.keys()].filter((folder) => foldersOf(folder).every((each) => open.has(each)));
  const onFailure = (error) => isNewDrawing(error.message) && fill(list, failed(error));

  const update = loader(
    signal,
    async (options) => {
      const unread = visible().filter((folder) => !read.has(folder));
      await Promise.all(unread.map((folder) => load(options, folder, false)));
      draw();
      annotate(null, true);
    },
    onFailure,
  );

  const annotate = loader(
    signal,
    async (options) => {
      for (const folder of visible()) {
        if (!read.get(folder)?.git) await load(options, folder, true);
        draw();
      }
    },
    onFailure,
  );

  function reload(stale) {
    kinds.show(localStorage.files ?? "code");
    if (stale) for (const each of read.values()) each.git = false;
    return update(null, true);
  }

  return {
    element,
    show({ path }, stale) {
      const moved = isNewPath(path);
      reveal ||= moved;
      if (moved) for (const folder of foldersOf(path)) open.set(folder, open.get(folder) ?? PAGE);
      return (moved || stale) && reload(stale);
    },
  };
}
