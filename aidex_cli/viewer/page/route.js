// The address holds all that is worth a bookmark: #/TAB?project=ROOT&...

export function current() {
  const [, tab, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)/s);
  return { tab, params: Object.fromEntries(new URLSearchParams(query)) };
}

/** The address of a tab, in this project unless `params` names another. */
export function link(tab, params = {}) {
  const all = { ...params, project: params.project ?? current().params.project };
  const query = new URLSearchParams(Object.entries(all).filter(([, value]) => value));
  return `#/${tab}?${query.toString().replaceAll("%2F", "/")}`.replace(/\?$/, "");
}

/** The present address with some parameters changed. */
export function amended(changes) {
  const { tab, params } = current();
  return link(tab, { ...params, ...changes });
}

export function go(address) {
  location.hash = address;
}

/** Change parameters without a new entry in the history, as typing does. */
export function amend(changes) {
  history.replaceState(null, "", amended(changes));
  dispatchEvent(new Event("hashchange"));
}
