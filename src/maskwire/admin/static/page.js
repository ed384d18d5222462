// Building the page. Whatever comes from the proxy or the user reaches it as text nodes, never as markup.
const TINTS = 12;
const MESSAGE_MS = 8000;
const MARKED = /(<[A-Z][A-Z0-9_]*_\d+>|\[WITHHELD:\w+\])/;
const types = ["EMAIL", "PHONE", "SECRET", "PERSON", "ADDRESS", "BANK_CARD", "IP", "ID_CARD", "BIRTH_DATE", "IBAN", "KEYWORD"];
let messageTimer;

export const $ = (id) => document.getElementById(id);
export const sum = (counts) => Object.values(counts).reduce((total, count) => total + count, 0);
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export function clock(seconds) {
  const moment = new Date(seconds * 1000);
  const isToday = moment.toDateString() === new Date().toDateString();
  return `${isToday ? "" : moment.toLocaleDateString()} ${moment.toLocaleTimeString([], { hour12: false })}`.trim();
}

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// One line of a row. It scrolls sideways, which would otherwise make it a stop for Tab.
export const line = (...children) => make("div", { className: "line", tabIndex: -1 }, ...children);

// For lists that may be too long to spread into a call.
export function fill(element, children) {
  const fragment = document.createDocumentFragment();
  for (const child of children) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

// Writing the same text again would end a selection, and make a screen reader repeat it.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function tint(type) {
  if (!types.includes(type)) types.push(type);
  return `t${types.indexOf(type) % TINTS}`;
}

export function chips(counts) {
  return Object.entries(counts).sort().map(([type, count]) => make("span", { className: `chip ${tint(type)}` }, `${type} ${count}`));
}

export function mark(placeholder) {
  return make("mark", { className: tint(placeholder.slice(1).replace(/_\d+>$/, "")) }, placeholder);
}

export function withMarks(text) {
  return text.split(MARKED).map((piece, index) => (index % 2 ? mark(piece) : piece));
}

export function say(text, isBad = false) {
  const message = $("message");
  clearMessage();
  // Inside an open dialog, or a screen reader would not reach it.
  (document.querySelector("dialog[open]") ?? document.body).append(message);
  Object.assign(message, { textContent: text, className: isBad ? "bad" : "" });
  message.showPopover();
  messageTimer = setTimeout(clearMessage, MESSAGE_MS);
}

// Says what the page's own list of words says.
export function explain(word) {
  const term = [...$("words").children].find((element) => element.textContent === word);
  say(`${word}: ${term.nextElementSibling.textContent}`);
}

export function clearMessage() {
  clearTimeout(messageTimer);
  $("message").togglePopover(false);
}

// Resolves to whether the user agreed.
export function ask(question, subject, yes) {
  const dialog = $("question");
  setText($("question-text"), question);
  setText($("question-subject"), subject);
  setText($("question-yes"), yes);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}
