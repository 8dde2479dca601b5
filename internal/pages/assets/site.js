// @ts-check
// Every page works without the scripts. This one adds keys and copying, and has what the others share.
"use strict";

const searchBox = /** @type {HTMLTextAreaElement} */ (document.getElementById("query"));
const liveResults = /** @type {HTMLElement} */ (document.getElementById("live"));

/**
 * Fetches a page of this site, and parses it without running anything in it.
 * @param {string} address
 * @param {RequestInit} options
 * @returns {Promise<{page: Document, response: Response}>}
 */
async function fetchPage(address, options) {
  const response = await fetch(address, options);
  const html = await response.text();
  return { page: new DOMParser().parseFromString(html, "text/html"), response };
}

/** This marks a request that the user did not ask for, and that therefore does not keep an idle server running. */
const inBackground = { headers: { "Ccs-Background": "1" } };

/**
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function findAll(selector) {
  return /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
}

/** @returns {HTMLElement[]} */
function resultLinks() {
  return findAll("#live [data-item]");
}

/** @returns {boolean} */
function focusIsInSidebar() {
  return Boolean(document.activeElement?.closest("aside"));
}

/**
 * Moves the focus to the next or previous search result while it is in the sidebar, and otherwise through the page's items.
 * @param {1 | -1} direction
 * @returns {void}
 */
function moveFocus(direction) {
  const inResults = focusIsInSidebar() && liveResults.hasChildNodes();
  const items = inResults ? resultLinks() : findAll("main [data-item], main .prompt, main .reply, main summary");
  const focusedIndex = items.findIndex((item) => item === document.activeElement);
  // With nothing focused yet, it starts at the first item that has not scrolled off the top.
  const next = focusedIndex < 0 ? items.find((item) => item.getBoundingClientRect().top >= 0) : items[focusedIndex + direction];
  if (next) {
    // A message can take the focus only once it has the tabindex attribute. Assigning the default value adds that.
    if (next.tabIndex < 0) next.tabIndex = -1;
    next.focus();
  } else if (inResults && direction < 0) {
    searchBox.focus();
  }
}

/**
 * Clicks the first element that matches, if there is one.
 * @param {string} selector
 * @returns {void}
 */
function click(selector) {
  findAll(selector)[0]?.click();
}

/**
 * These keys work anywhere but in a field of a form.
 * @type {Record<string, () => void>}
 */
const pageKeys = {
  "/": () => focusSearch(),
  j: () => moveFocus(1),
  k: () => moveFocus(-1),
  n: () => click("[rel=next]"),
  p: () => click("[rel=prev]"),
  c: () => click("[data-copy]"),
};

/**
 * These keys work in the sidebar, the search box included.
 * @type {Record<string, () => void>}
 */
const sidebarKeys = {
  ArrowDown: () => moveFocus(1),
  ArrowUp: () => moveFocus(-1),
  Escape: () => clearSearch(),
};

/**
 * @param {string} key
 * @returns {(() => void) | undefined}
 */
function actionFor(key) {
  if (focusIsInSidebar() && sidebarKeys[key]) return sidebarKeys[key];
  if (document.activeElement?.matches("input, select, textarea")) return undefined;
  return pageKeys[key];
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const action = actionFor(event.key);
  if (!action) return;
  event.preventDefault();
  action();
});

document.addEventListener("click", async (event) => {
  const button = event.target;
  if (!(button instanceof HTMLButtonElement) || !button.dataset.copy) return;
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
  } catch {
    button.textContent = "The browser refused; select it by hand";
  }
});
