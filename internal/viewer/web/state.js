/** What is being looked at. It lives in the URL's fragment, so any view is a link. */
export const state = { tab: "calls", tape: "", method: "", tool: "", status: "", text: "", jq: "", call: "", a: "", b: "" };

const initialState = { ...state };

/** @type {(() => void)[]} */
const stateListeners = [];

/** @param {() => void} listener */
export function onChange(listener) {
  stateListeners.push(listener);
}

/** @param {Partial<typeof state>} changes */
export function change(changes) {
  Object.assign(state, changes);
  const given = Object.entries(state).filter(([key, value]) => value !== initialState[/** @type {keyof typeof state} */ (key)]);
  history.replaceState(null, "", `#${new URLSearchParams(given).toString().replaceAll("%2F", "/")}`);
  for (const listener of stateListeners) listener();
}

export function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  change(Object.fromEntries(Object.entries(initialState).map(([key, value]) => [key, given.get(key) ?? value])));
}

/** @returns {import("./types.js").Query} */
export function currentQuery() {
  const { tape, method, tool, status, text, jq } = state;
  return { tape, method, tool, status, text, jq };
}
