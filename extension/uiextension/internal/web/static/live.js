import { fetchElement } from "./fragment.js";
import { getSelectedRow } from "./timeline.js";

const updateIntervalMS = 3000;

function getViewURL() {
  return getSelectedRow()?.href ?? location.href;
}

/**
 * Replaces the content of region, and keeps its focus and its expanded sections.
 * @param {HTMLElement} region
 * @param {HTMLElement} update
 */
function applyUpdate(region, update) {
  for (const details of region.querySelectorAll("details[id][open]")) {
    update.querySelector(`#${details.id}`)?.setAttribute("open", "");
  }
  if (update.isEqualNode(region)) {
    return;
  }
  const focused = region.contains(document.activeElement) ? document.activeElement : null;
  const scrollTop = region.scrollTop;
  region.replaceChildren(...update.childNodes);
  region.scrollTop = scrollTop;
  /** @param {Element} element */
  const getIdentity = (element) => element.getAttribute("href") ?? element.parentElement?.id;
  if (focused !== null) {
    [...region.querySelectorAll("a, summary")].find((element) => getIdentity(element) === getIdentity(focused))?.focus({ preventScroll: true });
  }
}

/**
 * @param {HTMLElement} region
 * @param {HTMLElement} toggle
 */
async function updateRegion(region, toggle) {
  const url = getViewURL();
  try {
    const update = await fetchElement(url, region.id);
    toggle.textContent = "Live";
    toggle.classList.remove("offline");
    if (url === getViewURL() && getSelection().isCollapsed) {
      applyUpdate(region, update);
    }
  } catch {
    toggle.textContent = "Offline";
    toggle.classList.add("offline");
  }
}

export async function enableLiveUpdates() {
  const region = document.getElementById("live");
  const toggle = document.getElementById("live-toggle");
  if (region === null || toggle === null) {
    return;
  }
  const isLive = () => toggle.ariaPressed === "true";
  toggle.addEventListener("click", () => {
    toggle.ariaPressed = String(!isLive());
  });
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, updateIntervalMS));
    if (isLive() && !document.hidden) {
      await updateRegion(region, toggle);
    }
  }
}
