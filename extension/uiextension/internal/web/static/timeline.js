import { fetchElement } from "./fragment.js";

/** @returns {HTMLAnchorElement | null} */
export function getSelectedRow() {
  return document.querySelector(".timeline a[aria-current]");
}

/**
 * Shows the event of a row in the detail pane, without reloading the timeline.
 * @param {HTMLAnchorElement} row
 */
export async function selectRow(row) {
  getSelectedRow()?.removeAttribute("aria-current");
  row.setAttribute("aria-current", "true");
  history.replaceState(null, "", row.href);
  try {
    const detail = await fetchElement(row.href, "detail");
    if (location.href === row.href) {
      document.getElementById("detail").replaceWith(detail);
    }
  } catch {
    location.reload(); // shows the server's error page
  }
}

/** @param {MouseEvent} event */
async function handleClick(event) {
  const row = event.target.closest(".timeline a[data-row]");
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
  if (row === null || opensElsewhere) {
    return;
  }
  event.preventDefault();
  await selectRow(row);
  // In a narrow window the detail pane is below the timeline.
  document.getElementById("detail").scrollIntoView({ block: "nearest" });
}

export function enableTimeline() {
  document.addEventListener("click", handleClick);
  const row = getSelectedRow();
  if (row !== null) {
    const timeline = row.closest(".timeline");
    timeline.scrollTop = row.getBoundingClientRect().top - timeline.getBoundingClientRect().top - timeline.clientHeight / 2;
  }
}
