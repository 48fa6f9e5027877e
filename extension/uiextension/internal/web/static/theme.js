// Applies the chosen theme before the first paint. Without a choice, the page follows the system.
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
