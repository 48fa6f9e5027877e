import { getSelectedRow, selectRow } from "./timeline.js";

/** @param {1 | -1} direction */
function focusAdjacentRow(direction) {
  /** @type {HTMLAnchorElement[]} */
  const rows = [...document.querySelectorAll("a[data-row]")].filter((row) => row.checkVisibility());
  const current = rows.includes(document.activeElement) ? document.activeElement : getSelectedRow();
  const row = current === null ? rows[0] : rows[rows.indexOf(current) + direction];
  row?.focus();
  if (row?.closest(".timeline")) {
    selectRow(row);
  }
}

/** @param {number} index */
function openSection(index) {
  document.querySelectorAll(".top-bar nav a")[index].click();
}

/** @type {Map<string, () => void>} */
const actionsByKey = new Map([
  ["/", () => document.querySelector("input[type=search]").select()],
  ["?", () => document.getElementById("shortcuts").togglePopover()],
  ["j", () => focusAdjacentRow(1)],
  ["k", () => focusAdjacentRow(-1)],
  ...["1", "2", "3", "4", "5", "6"].map((key, index) => [key, () => openSection(index)]),
]);

/** @param {KeyboardEvent} event */
function handleKey(event) {
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (event.target instanceof HTMLInputElement) {
    if (event.key === "Escape") {
      event.target.blur();
    }
  } else if (!hasModifier && actionsByKey.has(event.key)) {
    event.preventDefault();
    actionsByKey.get(event.key)();
  }
}

export function enableKeyboard() {
  document.addEventListener("keydown", handleKey);
}
