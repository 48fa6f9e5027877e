// Enhances the pages, which also work without JavaScript.
import { enableKeyboard } from "./keyboard.js";
import { enableLiveUpdates } from "./live.js";
import { enableTimeline } from "./timeline.js";

/** Keeps the token out of bookmarks and copied links. The server has set a cookie. */
function removeTokenFromAddress() {
  const url = new URL(location.href);
  if (url.searchParams.has("token")) {
    url.searchParams.delete("token");
    history.replaceState(null, "", url);
  }
}

function toggleTheme() {
  const settings = document.documentElement.dataset;
  const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  settings.theme = (settings.theme || systemTheme) === "dark" ? "light" : "dark";
  if (settings.theme === systemTheme) {
    localStorage.removeItem("theme");
  } else {
    localStorage.setItem("theme", settings.theme);
  }
}

removeTokenFromAddress();
document.getElementById("theme-toggle").addEventListener("click", toggleTheme);
enableKeyboard();
enableTimeline();
enableLiveUpdates();
