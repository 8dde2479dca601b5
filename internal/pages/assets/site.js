// @ts-check
// Every page works without this script. It adds live search, keys, copying, and summaries that come late.
"use strict";

const query = /** @type {HTMLInputElement} */ (document.getElementById("query"));
const live = /** @type {HTMLElement} */ (document.getElementById("live"));
/** @type {AbortController | undefined} */
let searching;

/**
 * @param {string} address
 * @param {AbortSignal} [signal]
 * @returns {Promise<Document>}
 */
async function load(address, signal) {
  const response = await fetch(address, { signal });
  if (!response.ok) throw new Error(`ccs answered ${response.status}`);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** @returns {HTMLElement[]} */
const results = () => /** @type {HTMLElement[]} */ ([...live.querySelectorAll("[data-item]")]);

/** @returns {Promise<void>} */
async function search() {
  searching?.abort();
  const { signal } = (searching = new AbortController());
  sessionStorage.setItem("query", query.value);
  if (!query.value.trim()) return live.replaceChildren();
  live.setAttribute("aria-busy", "true");
  if (!live.hasChildNodes()) live.textContent = "Searching…";
  try {
    const page = await load(`/search/live?q=${encodeURIComponent(query.value)}`, signal);
    const focused = results().findIndex((item) => item === document.activeElement);
    live.replaceChildren(...page.body.childNodes);
    // Someone who types fast is in the results before the last ones come.
    if (focused >= 0) (results()[focused] ?? query).focus();
  } catch (error) {
    if (signal.aborted) return;
    live.textContent = `The search failed. Is ccs ui still running? (${error})`;
  }
  live.removeAttribute("aria-busy");
}

/** @returns {Promise<void>} */
async function fillIn() {
  while (document.querySelector("[data-pending]")) {
    const page = await load(location.href);
    for (const old of document.querySelectorAll("[data-pending]")) {
      const fresh = page.getElementById(old.id);
      if (fresh) old.replaceWith(fresh);
      else old.removeAttribute("data-pending");
    }
    await new Promise((resume) => setTimeout(resume, 400));
  }
}

/**
 * Moves the focus through the search's results while it is in the sidebar, else through the page's items.
 * @param {number} by
 * @returns {void}
 */
function step(by) {
  const inSidebar = document.activeElement?.closest("aside") && live.hasChildNodes();
  const selector = inSidebar ? "#live [data-item]" : "main [data-item], main .prompt, main .reply, main summary";
  const items = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
  const at = items.findIndex((item) => item === document.activeElement);
  const next = at < 0 ? items.find((item) => item.getBoundingClientRect().top >= 0) : items[at + by];
  if (next && next.tabIndex < 0) next.tabIndex = -1;
  (next ?? (inSidebar && by < 0 ? query : undefined))?.focus();
}

/**
 * @param {string} selector
 * @returns {() => void}
 */
const clicks = (selector) => () => /** @type {HTMLElement | null} */ (document.querySelector(selector))?.click();

/** @type {Record<string, () => void>} */
const keys = { "/": () => query.select(), j: () => step(1), k: () => step(-1), n: clicks("[rel=next]"), p: clicks("[rel=prev]"), c: clicks("[data-copy]") };

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const inSidebar = document.activeElement?.closest("aside");
  let action = document.activeElement === query ? undefined : keys[event.key];
  if (inSidebar && event.key === "ArrowDown") action = keys.j;
  if (inSidebar && event.key === "ArrowUp") action = keys.k;
  if (inSidebar && event.key === "Escape") {
    action = () => {
      query.value = "";
      query.blur();
      search();
    };
  }
  if (!action) return;
  event.preventDefault();
  if (event.key === "/") query.focus();
  action();
});

document.addEventListener("click", async (event) => {
  const button = event.target;
  if (!(button instanceof HTMLButtonElement) || !button.dataset.copy) return;
  button.textContent = await navigator.clipboard.writeText(button.dataset.copy).then(
    () => "Copied",
    () => "The browser refused; select it by hand",
  );
});

query.addEventListener("input", search);
// On a wide screen the results stay beside the session that one of them opened.
if (location.pathname.startsWith("/session/") && matchMedia("(min-width: 48rem)").matches) {
  query.value = sessionStorage.getItem("query") ?? "";
  search();
}
fillIn();
