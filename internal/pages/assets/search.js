// @ts-check
// Live search in the sidebar, and the place in the results that Back returns to.
"use strict";

/**
 * What is kept with an entry of the browser's history.
 * @typedef {object} SearchPlace
 * @property {string} query The text in the box.
 * @property {boolean} hasResults Whether the sidebar showed results.
 * @property {number} scrollTop How far those were scrolled.
 * @property {{inSidebar: boolean, address: string, index: number}} [link] The link that was followed.
 */

const isSearchPage = location.pathname === "/search";

/**
 * Cancels the search that is under way.
 * @type {AbortController | undefined}
 */
let currentSearch;

/**
 * Shows the results for the text in the search box, in the sidebar.
 * @returns {Promise<void>}
 */
async function search() {
  sessionStorage.setItem("query", searchBox.value);
  if (!searchBox.value.trim()) {
    currentSearch?.abort();
    liveResults.replaceChildren();
    liveResults.removeAttribute("aria-busy");
    return;
  }
  liveResults.setAttribute("aria-busy", "true");
  if (!liveResults.hasChildNodes()) liveResults.textContent = "Searching…";
  await fetchResults({});
}

/**
 * Brings the sidebar's results up to date, if it shows any.
 * @returns {Promise<void>}
 */
async function refreshResults() {
  if (liveResults.hasChildNodes() && !liveResults.hasAttribute("aria-busy")) await fetchResults(inBackground);
}

/**
 * @param {RequestInit} options
 * @returns {Promise<void>}
 */
async function fetchResults(options) {
  currentSearch?.abort();
  currentSearch = new AbortController();
  const signal = currentSearch.signal;
  try {
    const { page, response } = await fetchPage(`/search/live?q=${encodeURIComponent(searchBox.value)}`, { ...options, signal });
    if (!response.ok) throw new Error(`ccs answered ${response.status}`);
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
  if (page.body.innerHTML === liveResults.innerHTML) return;
  const focusedIndex = resultLinks().findIndex((link) => link === document.activeElement);
  liveResults.replaceChildren(...page.body.childNodes);
  if (focusedIndex < 0) return;
  const successor = resultLinks()[focusedIndex] ?? searchBox;
  successor.focus({ preventScroll: true });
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
  savePlace();
}

/**
 * @param {boolean} inSidebar
 * @returns {HTMLElement[]}
 */
function itemsIn(inSidebar) {
  return inSidebar ? resultLinks() : findAll("main [data-item]");
}

/**
 * Notes the search with this entry of the history.
 * @param {HTMLElement} [followed] The link by which the page is being left.
 * @returns {void}
 */
function savePlace(followed) {
  /** @type {SearchPlace} */
  const place = { query: searchBox.value, hasResults: liveResults.hasChildNodes(), scrollTop: liveResults.scrollTop };
  if (followed) {
    const inSidebar = liveResults.contains(followed);
    place.link = { inSidebar, address: followed.getAttribute("href") ?? "", index: itemsIn(inSidebar).indexOf(followed) };
  }
  history.replaceState(place, "");
}

/**
 * @param {SearchPlace} place
 * @returns {Promise<void>}
 */
async function restorePlace(place) {
  searchBox.value = place.query;
  sessionStorage.setItem("query", place.query);
  if (place.hasResults) await search();
  liveResults.scrollTop = place.scrollTop;
  const link = place.link;
  if (!link || document.activeElement !== document.body) return;
  // The results may have changed since, and then the link is elsewhere or gone.
  const items = itemsIn(link.inSidebar);
  const alike = items.filter((item) => item.getAttribute("href") === link.address);
  const followed = alike.includes(items[link.index]) ? items[link.index] : (alike[0] ?? items[link.index]);
  followed?.focus({ preventScroll: true });
}

/**
 * Adds the next results to the search page, which stays where it is.
 * @param {HTMLAnchorElement} link
 * @returns {Promise<void>}
 */
async function showMoreResults(link) {
  const firstNew = link.hash.slice(1);
  history.replaceState(history.state, "", link.pathname + link.search);
  // The link moves down, and the browser must not scroll after it.
  link.blur();
  const top = scrollY;
  await refreshPage({});
  scrollTo(scrollX, top);
  document.getElementById(firstNew)?.focus({ preventScroll: true });
}

/** @returns {void} */
function startSearch() {
  if (history.state) {
    restorePlace(history.state);
  } else if (isSearchPage) {
    sessionStorage.setItem("query", searchBox.value);
  } else if (location.pathname.startsWith("/session/") && matchMedia("(min-width: 48rem)").matches) {
    // On a wide screen the results stay beside the session that one of them opened.
    searchBox.value = new URLSearchParams(location.search).get("q") ?? sessionStorage.getItem("query") ?? "";
    search();
  }
}

searchBox.addEventListener("input", () => {
  search();
  savePlace();
});

searchBox.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  // On the way back, a search page has its own query in the box, and not the one that led away from it.
  if (isSearchPage) history.replaceState(null, "");
  searchBox.form?.requestSubmit();
});

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (!link) return;
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
  if (link.matches("main [data-more]") && !opensElsewhere) {
    event.preventDefault();
    showMoreResults(link).catch(() => location.reload());
    return;
  }
  savePlace(link);
});

startSearch();
