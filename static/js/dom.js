// Typed helpers for the DOM.

/**
 * The prefix of each of the site's paths. It is empty unless the site is served under a sub-path.
 * This file is at ROOT/static/VERSION/js.
 */
export const ROOT = new URL("../../..", import.meta.url).pathname.slice(0, -1);

/**
 * Returns an element that every lesson page has.
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {HTMLElement[]}
 */
export function all(selector, within = document) {
  return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
}

/**
 * Creates an element. A string among the children is added as text, never as HTML.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Returns the element, or its nearest ancestor, that matches.
 * @param {EventTarget | null} target
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export function closest(target, selector) {
  return target instanceof Element ? target.closest(selector) : null;
}

/** Returns the query that each request of this page must have. A widget needs it, because it has no cookie. */
export function pageQuery() {
  return document.querySelector("main")?.dataset.query ?? "";
}

/**
 * Returns false in a widget whose reader is elsewhere on the host page, because focusing would scroll the reader back.
 */
export function mayFocus() {
  return window === top || document.hasFocus();
}
