// Markdown, parsed by the server and built here from a fixed list of tags.

import { post } from "./api.js";
import { h } from "./dom.js";

const TAGS = /^(p|h[1-6]|[uo]l|li|blockquote|pre|code|em|strong|s|hr|br|table|thead|tbody|t[rhd])$/;

function build(node) {
  if (typeof node === "string") return node;
  const [tag, { href, start }, ...nodes] = node;
  const children = nodes.map(build);
  if (tag === "a" && /^https?:\/\//i.test(href)) {
    return h("a", { href, title: href, target: "_blank", rel: "noreferrer" }, children);
  }
  return h(TAGS.test(tag) ? tag : "span", { start }, children);
}

/** One element for each text, and none for one that is missing. */
export async function markdown(texts, signal) {
  const { trees } = await post("markdown", { texts: texts.map((text) => text ?? "") }, { signal });
  return trees.map((nodes) => nodes.length > 0 && h(".prose", nodes.map(build)));
}
