// @ts-check
// Keeps an open page in step with the sessions, and fills in the summaries that come late.
"use strict";

const pollMilliseconds = 1000;
const pendingRetryMilliseconds = 400;
/** After fetching a page, it rests so many times as long as that took. */
const restFactor = 4;
/** A reader who is within so many pixels of a conversation's end is following it. */
const followingDistance = 40;

const notice = /** @type {HTMLElement} */ (document.getElementById("notice"));
const stoppedNotice = "ccs ui has stopped, so this page is no longer up to date. Run ccs ui, and open the new address that it prints.";
const restartedNotice = "ccs ui was restarted, so this page is no longer up to date. Open the new address that it printed.";

/** When the content on the screen was asked for. */
let fetchedAt = Date.now() - performance.now();
/** Whether the server was still working on a part of it. */
let hasPending = Boolean(document.querySelector("[data-pending]"));

/**
 * Fetches this page again, and shows what has changed.
 * @param {RequestInit} options
 * @returns {Promise<void>}
 */
async function refreshPage(options) {
  const startedAt = Date.now();
  const address = location.href;
  const { page, response } = await fetchPage(address, options);
  const main = page.querySelector("main");
  // That a session is gone is news to show. Any other failure may pass.
  if (!main || (!response.ok && response.status !== 404)) throw new Error(`ccs answered ${response.status}`);
  if (address !== location.href) return;
  if (response.redirected) history.replaceState(history.state, "", response.url);

  const isFollowing = isAtEndOfConversation();
  const lastPage = main.querySelector(".pager [rel=last]")?.getAttribute("href");
  if (isFollowing && lastPage && main.querySelector(".pager [rel=next]")) {
    // The session has outgrown this page, and goes on on its last.
    history.replaceState(history.state, "", lastPage.split("#")[0]);
    if (location.href !== address) return refreshPage(options);
  }

  fetchedAt = startedAt;
  hasPending = Boolean(main.querySelector("[data-pending]"));
  document.title = page.title;
  keepEarlierMessages(main);
  patchMain(main);
  if (isFollowing) scrollTo(scrollX, document.documentElement.scrollHeight);
}

/** @returns {boolean} */
function isAtEndOfConversation() {
  const showsEnd = document.querySelector(".conversation") && !document.querySelector(".pager [rel=next]");
  const below = document.documentElement.scrollHeight - innerHeight - scrollY;
  return Boolean(showsEnd) && scrollY > 0 && below < followingDistance && !getSelection()?.toString();
}

/**
 * A conversation's last page starts later as the session grows. This puts back the messages before its new start,
 * which someone may be reading.
 * @param {HTMLElement} main
 * @returns {void}
 */
function keepEarlierMessages(main) {
  const conversation = main.querySelector(".conversation");
  const firstID = conversation?.querySelector(":scope > [id]")?.id;
  const earlier = [...(servedMain.querySelector(".conversation")?.childNodes ?? [])];
  const start = earlier.findIndex((node) => node instanceof Element && node.id === firstID);
  if (start > 0) conversation?.prepend(...earlier.slice(0, start).map((node) => node.cloneNode(true)));
}

/**
 * Asks whether the sessions have changed since this page was fetched, and says so if the server is no longer there for it.
 * @returns {Promise<boolean>}
 */
async function isOutOfDate() {
  const response = await fetch("/last-change", inBackground).catch(() => undefined);
  const answer = await response?.text();
  let problem = "";
  if (!response?.ok) problem = response?.status === 401 ? restartedNotice : stoppedNotice;
  if (notice.textContent !== problem) notice.textContent = problem;
  return !problem && (hasPending || Date.now() - Number(answer) > fetchedAt);
}

/**
 * Waits for some time, and then for as long as the tab is out of sight.
 * @param {number} milliseconds
 * @returns {Promise<void>}
 */
async function rest(milliseconds) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  while (document.hidden) {
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}

/** @returns {Promise<never>} */
async function followChanges() {
  let summaryIsLate = hasPending;
  await rest(0);
  for (;;) {
    const startedAt = Date.now();
    try {
      if (await isOutOfDate()) await Promise.all([refreshPage(inBackground), refreshResults()]);
    } catch {
      // The page is still out of date, so the next round tries again.
    }
    // A summary that comes late pushes the conversation down, so the match is brought into view once more.
    if (summaryIsLate && !hasPending) {
      summaryIsLate = false;
      document.getElementById("match")?.scrollIntoView();
    }
    const took = Math.min(Date.now() - startedAt, 10 * pollMilliseconds);
    await rest(hasPending ? pendingRetryMilliseconds : Math.max(pollMilliseconds, restFactor * took));
  }
}

followChanges();
