/**
 * A JSON value as it was written: JSON.parse would round numbers and reorder keys.
 * @typedef {{kind: "object" | "array", entries: [key: string, value: Value][]} | {kind: "string" | "literal", text: string}} Value
 */

/** @param {string} text @returns {Value | null} Null unless text is a JSON object or array. */
export function parseExactly(text) {
  if (!/^\s*[[{]/.test(text)) return null;
  try {
    JSON.parse(text);
    return readValue({ text, at: 0 });
  } catch {
    return null;
  }
}

/** @typedef {{text: string, at: number}} Cursor */

/** The text is known to be valid, so commas and colons count as space. @param {Cursor} cursor */
function nextToken(cursor) {
  while (" \t\r\n,:".includes(cursor.text[cursor.at])) cursor.at++;
  return cursor.text[cursor.at];
}

/** @param {Cursor} cursor @returns {string} */
function readString(cursor) {
  const start = cursor.at;
  do cursor.at += cursor.text[cursor.at] === "\\" ? 2 : 1;
  while (cursor.text[cursor.at] !== '"');
  return JSON.parse(cursor.text.slice(start, ++cursor.at));
}

/** @param {Cursor} cursor @returns {Value} */
function readValue(cursor) {
  const opening = nextToken(cursor);
  if (opening === '"') return { kind: "string", text: readString(cursor) };
  const start = cursor.at++;
  if (opening !== "{" && opening !== "[") {
    while (!" \t\r\n,]}".includes(cursor.text[cursor.at])) cursor.at++;
    return { kind: "literal", text: cursor.text.slice(start, cursor.at) };
  }
  /** @type {[string, Value][]} */
  const entries = [];
  while (!"]}".includes(nextToken(cursor))) entries.push([opening === "{" ? readString(cursor) : String(entries.length), readValue(cursor)]);
  cursor.at++;
  return { kind: opening === "{" ? "object" : "array", entries };
}
