// A list that changes by itself, but never under the user's hand. It is one stop for Tab, and arrows move within it.
import { counted } from "./page.js";

const AFTER_TOUCH_MS = 4000;
const CONTROLS = "button:enabled";
const STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -Infinity, End: Infinity };

export class Rows {
  #list; #build; #waiting;
  #rows = new Map(); // by id: { element, look }
  #items = [];
  #current = null;
  #isPointedAt = false;
  #touched = -Infinity;

  // `build` makes the row of an item, which has an `id`. `waiting` is a button that offers the rows held back.
  constructor(list, build, waiting) {
    this.#list = list;
    this.#build = build;
    this.#waiting = waiting;
    list.addEventListener("pointermove", (event) => (this.#isPointedAt = event.pointerType !== "touch"));
    list.addEventListener("pointerleave", () => (this.#isPointedAt = false));
    list.addEventListener("pointerdown", (event) => event.pointerType === "touch" && (this.#touched = performance.now()));
    list.addEventListener("keydown", (event) => this.#move(event));
    list.addEventListener("focusin", (event) => this.#makeCurrent(event.target.closest("li")));
    if (waiting) waiting.onclick = () => this.show(this.#items, true);
  }

  // `isAsked` means that the user has just asked for this very change.
  show(items, isAsked = false) {
    this.#items = items;
    const focused = this.#focusedPlace();
    const isHeld = !isAsked && this.#rows.size > 0 && this.#isInUse();
    const wanted = new Set(items.map((item) => item.id));
    for (const [id, row] of this.#rows) row.element.classList.toggle("gone", !wanted.has(id));
    const unseen = items.filter((item) => !this.#rows.has(item.id));
    for (const item of items) if (!isHeld || this.#rows.has(item.id)) this.#update(item, isAsked);
    if (!isHeld) this.#arrange(items, wanted);
    if (this.#waiting) {
      this.#waiting.hidden = !isHeld || (!unseen.length && wanted.size === this.#rows.size);
      this.#waiting.textContent = unseen.length ? counted(unseen.length, "new one") : "Update";
    }
    this.#makeCurrent(this.#current?.isConnected ? this.#current : this.#list.firstElementChild);
    if (focused && !this.#list.contains(document.activeElement)) this.#focus(focused);
  }

  reveal(id) {
    this.#rows.get(id)?.element.querySelector(CONTROLS)?.focus();
    this.#rows.get(id)?.element.scrollIntoView({ block: "nearest" });
  }

  #isInUse() {
    const isTouched = performance.now() - this.#touched < AFTER_TOUCH_MS;
    const hasFocus = this.#list.querySelector(":focus-visible") || document.querySelector("dialog[open]");
    return this.#isPointedAt || isTouched || Boolean(hasFocus) || this.#list.scrollTop > 0 || hasSelection(this.#list);
  }

  #update(item, isAsked) {
    const fresh = this.#build(item);
    const row = this.#rows.get(item.id) ?? { element: fresh, look: fresh.outerHTML };
    this.#rows.set(item.id, row);
    const isBusy = hasSelection(row.element) || row.element.matches(":active");
    if (row.look !== fresh.outerHTML && (isAsked || !isBusy)) {
      row.look = fresh.outerHTML;
      row.element.replaceChildren(...fresh.childNodes);
    }
  }

  #arrange(items, wanted) {
    for (const [id, row] of this.#rows) if (!wanted.has(id) && this.#rows.delete(id)) row.element.remove();
    let next = this.#list.firstElementChild;
    for (const { id } of items) {
      const { element } = this.#rows.get(id);
      if (element === next) next = next.nextElementSibling;
      else this.#list.insertBefore(element, next);
    }
  }

  #makeCurrent(current) {
    this.#current = current;
    for (const control of this.#list.querySelectorAll(CONTROLS)) control.tabIndex = current?.contains(control) ? 0 : -1;
  }

  #focusedPlace() {
    const row = this.#list.contains(document.activeElement) && document.activeElement.closest("li");
    if (!row) return null;
    const index = [...this.#list.children].indexOf(row);
    return { row, index, control: [...row.querySelectorAll(CONTROLS)].indexOf(document.activeElement) };
  }

  #focus({ row, index, control }) {
    const rows = this.#list.children;
    const target = row?.isConnected ? row : rows[Math.max(0, Math.min(index, rows.length - 1))];
    const controls = target?.querySelectorAll(CONTROLS) ?? [];
    (controls[control] ?? controls[0])?.focus();
  }

  #move(event) {
    const place = this.#focusedPlace();
    if (!place || !(event.key in STEPS)) return;
    event.preventDefault();
    this.#focus({ index: place.index + STEPS[event.key], control: place.control });
  }
}

export function hasSelection(element) {
  const selection = getSelection();
  return element.contains(selection.anchorNode) && String(selection) !== "";
}
