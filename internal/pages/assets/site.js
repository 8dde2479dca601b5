// @ts-check
// Every page works without this script. It adds live search, keys, copying, and summaries that come late.
"use strict";

const searchBox = /** @type {HTMLInputElement} */ (document.getElementById("query"));
const liveResults = /** @type {HTMLElement} */ (document.getElementById("live"));
const pendingRetryMilliseconds = 400;

/**
 * Cancels the search that is under way.
 * @type {AbortController | undefined}
 */
let currentSearch;

/**
 * Fetches a page of this site, and parses it without running anything in it.
 * @param {string} address
 * @param {AbortSignal} [signal]
 * @returns {Promise<Document>}
 */
async function fetchPage(address, signal) {
  const response = await fetch(address, { signal });
  if (!response.ok) throw new Error(`ccs answered ${response.status}`);
  const html = await response.text();
  return new DOMParser().parseFromString(html, "text/html");
}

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

/**
 * Shows the results for the text in the search box, in the sidebar.
 * @returns {Promise<void>}
 */
async function search() {
  currentSearch?.abort();
  currentSearch = new AbortController();
  const signal = currentSearch.signal;
  sessionStorage.setItem("query", searchBox.value);
  if (!searchBox.value.trim()) {
    liveResults.replaceChildren();
    return;
  }

  liveResults.setAttribute("aria-busy", "true");
  if (!liveResults.hasChildNodes()) liveResults.textContent = "Searching…";
  try {
    const page = await fetchPage(`/search/live?q=${encodeURIComponent(searchBox.value)}`, signal);
    showResults(page);
  } catch (error) {
    if (signal.aborted) return;
    liveResults.textContent = `The search failed. Is ccs ui still running? (${error})`;
  }
  liveResults.removeAttribute("aria-busy");
}

/**
 * Replaces the sidebar's results. Someone who types fast may have moved into the old ones already, so the focus keeps its position.
 * @param {Document} page
 * @returns {void}
 */
function showResults(page) {
  const focusedIndex = resultLinks().findIndex((link) => link === document.activeElement);
  liveResults.replaceChildren(...page.body.childNodes);
  if (focusedIndex < 0) return;
  const successor = resultLinks()[focusedIndex] ?? searchBox;
  successor.focus();
}

/** @returns {void} */
function focusSearch() {
  searchBox.focus();
  searchBox.select();
}

/** @returns {void} */
function clearSearch() {
  searchBox.value = "";
  searchBox.blur();
  search();
}

/**
 * Fetches this page again until the server has all its summaries, and puts each in place as it arrives.
 * @returns {Promise<void>}
 */
async function fillInPending() {
  while (document.querySelector("[data-pending]")) {
    const page = await fetchPage(location.href);
    for (const placeholder of findAll("[data-pending]")) {
      const replacement = page.getElementById(placeholder.id);
      if (replacement) placeholder.replaceWith(replacement);
      else placeholder.removeAttribute("data-pending");
    }
    await new Promise((resolve) => setTimeout(resolve, pendingRetryMilliseconds));
  }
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
  "/": focusSearch,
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
  Escape: clearSearch,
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

searchBox.addEventListener("input", search);
// On a wide screen the results stay beside the session that one of them opened.
if (location.pathname.startsWith("/session/") && matchMedia("(min-width: 48rem)").matches) {
  searchBox.value = sessionStorage.getItem("query") ?? "";
  search();
}
// A summary that comes late pushes the conversation down, so the match is brought into view once more.
const summaryIsLate = Boolean(document.querySelector("[data-pending]"));
fillInPending().then(() => {
  if (summaryIsLate) document.getElementById("match")?.scrollIntoView();
});
