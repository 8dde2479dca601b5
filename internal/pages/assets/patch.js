// @ts-check
// Brings the page up to date by changing only what differs between two versions from the server.
// So whatever the reader or another script did to the rest stays: open folds, the selection, the focus, half-filled forms.
// This script must run before any that changes the page.
"use strict";

/**
 * For each node of the server's latest version, the node on the screen that stands for it.
 * @type {WeakMap<Node, ChildNode>}
 */
const onScreen = new WeakMap();

const mainOnScreen = /** @type {HTMLElement} */ (document.querySelector("main"));
/** The content as the server last sent it. It is in a document of its own, where no image loads. */
let servedMain = document.implementation.createHTMLDocument().importNode(mainOnScreen, true);
pairUp(servedMain, mainOnScreen);

/**
 * @param {Node} served
 * @param {ChildNode} shown An exact copy of it.
 * @returns {void}
 */
function pairUp(served, shown) {
  onScreen.set(served, shown);
  served.childNodes.forEach((child, i) => pairUp(child, shown.childNodes[i]));
}

/**
 * Shows a newer version of the content.
 * @param {HTMLElement} main
 * @returns {void}
 */
function patchMain(main) {
  if (servedMain.isEqualNode(main)) return;
  const focused = document.activeElement;
  patchNode(servedMain, main);
  servedMain = main;
  // A row that moved has lost the focus.
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

/**
 * @param {ChildNode} old
 * @param {ChildNode} fresh
 * @returns {ChildNode} The node on the screen.
 */
function patchNode(old, fresh) {
  const shown = /** @type {ChildNode} */ (onScreen.get(old));
  onScreen.set(fresh, shown);
  if (old instanceof Element && fresh instanceof Element && shown instanceof Element) {
    // What is being worked out anew is shown as it was until then.
    const isBeingRedone = fresh.hasAttribute("data-pending") && !old.hasAttribute("data-pending");
    if (isBeingRedone || old.isEqualNode(fresh)) {
      fresh.replaceWith(old);
      return shown;
    }
    patchAttributes(old, fresh, shown);
    patchChildren(old, fresh, shown);
  } else if (old.nodeValue !== fresh.nodeValue) {
    shown.nodeValue = fresh.nodeValue;
  }
  return shown;
}

/**
 * @param {Element} old
 * @param {Element} fresh
 * @param {Element} shown
 * @returns {void}
 */
function patchAttributes(old, fresh, shown) {
  for (const { name } of old.attributes) {
    if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
}

/**
 * @param {Element} old
 * @param {Element} fresh
 * @param {Element} shown
 * @returns {void}
 */
function patchChildren(old, fresh, shown) {
  const oldChildren = [...old.childNodes];
  const freshChildren = [...fresh.childNodes];
  const oldIndexes = matchChildren(oldChildren, freshChildren);
  const kept = new Set(oldIndexes);
  oldChildren.filter((_, i) => !kept.has(i)).forEach((child) => onScreen.get(child)?.remove());

  // A node that is moved loses its selection, so as many as possible stay where they are.
  const staying = longestRisingRun(oldIndexes.filter((index) => index !== undefined));
  /** @type {ChildNode | undefined} */
  let following;
  for (let i = freshChildren.length - 1; i >= 0; i--) {
    const oldIndex = oldIndexes[i];
    const node = oldIndex === undefined ? copyForScreen(freshChildren[i]) : patchNode(oldChildren[oldIndex], freshChildren[i]);
    if (oldIndex === undefined || !staying.has(oldIndex)) {
      if (following) following.before(node);
      else shown.append(node);
    }
    following = node;
  }
}

/**
 * Picks the most numbers of a list that are in rising order already.
 * @param {number[]} numbers
 * @returns {Set<number>}
 */
function longestRisingRun(numbers) {
  /** @typedef {{last: number, rest: Run | undefined}} Run */
  /**
   * For each length, the run of that length that ends lowest.
   * @type {Run[]}
   */
  const best = [];
  for (const number of numbers) {
    const extended = best.findLastIndex((run) => run.last < number);
    best[extended + 1] = { last: number, rest: best[extended] };
  }
  const picked = new Set();
  for (let run = best.at(-1); run; run = run.rest) picked.add(run.last);
  return picked;
}

/**
 * @param {ChildNode} served
 * @returns {ChildNode}
 */
function copyForScreen(served) {
  const copy = document.importNode(served, true);
  pairUp(served, copy);
  return copy;
}

/**
 * Finds for each fresh node the index of the old one that it continues, if any.
 * It goes by identity first, and then by kind, since a move gives a session's messages new ids.
 * @param {ChildNode[]} oldNodes
 * @param {ChildNode[]} freshNodes
 * @returns {(number | undefined)[]}
 */
function matchChildren(oldNodes, freshNodes) {
  /** @type {(number | undefined)[]} */
  let matches = freshNodes.map(() => undefined);
  for (const keyOf of [identityOf, kindOf]) {
    const taken = new Set(matches);
    /** @type {Map<string, number[]>} */
    const free = new Map();
    oldNodes.forEach((node, i) => {
      if (taken.has(i)) return;
      const key = keyOf(node);
      free.set(key, [...(free.get(key) ?? []), i]);
    });
    matches = matches.map((match, i) => match ?? free.get(keyOf(freshNodes[i]))?.shift());
  }
  return matches;
}

/**
 * @param {Node} node
 * @returns {string}
 */
function kindOf(node) {
  return node instanceof Element ? `${node.nodeName} ${node.classList[0]}` : node.nodeName;
}

/**
 * An element is known by its id, a row by where it leads, and a text by what it follows.
 * @param {Node} node
 * @returns {string}
 */
function identityOf(node) {
  if (!(node instanceof Element)) return `text after ${node.previousSibling && identityOf(node.previousSibling)}`;
  const link = node.matches("li") ? node.querySelector("a") : null;
  const address = link?.getAttribute("href")?.replace(/^(\/session\/[^?]*).*/, "$1");
  return `${kindOf(node)} ${node.id || address}`;
}
