// What was allowed and hidden.
import { act, call } from "./api.js";
import { $, clock, line, make } from "./page.js";
import { Rows } from "./rows.js";

const WORDS = { allow: "Never masked", hide: "Always masked", damaged: "Damaged" };

async function change(method, path, body, done) {
  const reply = await act(method, path, body, done);
  await refreshLists(true);
  return reply;
}

function entryRow({ id, kind, type, time }) {
  const words = line(make("time", {}, clock(time)), `${WORDS[kind]}: ${type}`, make("span", { className: "id" }, id));
  const undo = make("button", { ariaLabel: `Undo ${id}`, onclick: () => change("DELETE", `lists/${id}`, undefined, "Undone.") }, "Undo");
  return make("li", {}, make("div", { className: "lines" }, words), undo);
}

const rows = new Rows($("lists"), entryRow);

export async function refreshLists(isAsked = false) {
  const listing = await call("GET", "lists").catch(() => null); // the banner says why
  if (listing) rows.show(listing.entries, isAsked);
}

$("add-entry").onsubmit = async (event) => {
  event.preventDefault();
  const kind = event.submitter.value;
  if (await change("POST", kind, { text: $("entry-text").value }, `${WORDS[kind]}, from the next message on.`)) $("entry-text").value = "";
};
