// @ts-check
// Applies a difference that `workbench/storage/differences.py` has found.

/** @typedef {Protocol.Whole | Protocol.Fields | Protocol.Pieces} Difference */

/** @param {any} old @param {Difference} change @returns {any} */
export function patched(old, change) {
  if (change.type === "Whole") return change.value;
  if (change.type === "Fields") {
    const changed = Object.entries(change.changed).map(([key, own]) => [key, patched(old[key], own)]);
    return { ...old, ...Object.fromEntries(changed) };
  }
  if (typeof old === "string") return patched(old.split("\n"), change).join("\n");
  return change.pieces.flatMap(([start, end, added]) => [...old.slice(start, end), ...added]);
}
