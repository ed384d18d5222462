// The list of conversations, with its search and its pages.
import { act, call } from "./api.js";
import { $, ask, chips, clock, explain, line, make, setText, withMarks } from "./page.js";
import { Rows } from "./rows.js";

const PAGE = 50;
const SEARCH_MS = 30000;
let offset = 0;
let latestLoad = 0;
let isLoading = false;
// Something that the user did is to show at the next load, even while the list is held still.
let isAsked = false;

function caption({ id, client, opening, last_used }) {
  return [opening && `“${opening}”`, [client, last_used && clock(last_used)].filter(Boolean).join(", "), id].filter(Boolean).join("\n");
}

async function change(method, path, body, done) {
  await act(method, path, body, done);
  await loadAtOnce();
}

async function flip(conversation) {
  const body = { conversation: conversation.id };
  if (!conversation.enabled) return change("POST", "on", body, `Masking is on for ${conversation.id}.`);
  const question = "Switch masking off for this conversation? Its requests will reach the provider as they came.";
  if (await ask(question, caption(conversation), "Switch off")) await change("POST", "off", body, `Masking is off for ${conversation.id}.`);
}

async function forget(conversation) {
  const question = "Forget this conversation for good? Its placeholders can then no longer be turned back into values.";
  if (await ask(question, caption(conversation), "Forget")) await change("DELETE", `conversations/${conversation.id}`, undefined, `Forgot ${conversation.id}.`);
}

// Where there can be no switch, a button stands in its place and says why.
function maskingControl(conversation) {
  if (conversation.isDamaged) return make("span", { className: "bad" }, "Damaged");
  const isMonitoring = conversation.mode === "monitor";
  if (conversation.switchable && !isMonitoring) {
    const properties = { role: "switch", ariaChecked: conversation.enabled, ariaLabel: `Masking for ${conversation.id}` };
    return make("button", { ...properties, onclick: () => flip(conversation) }, "Masking");
  }
  const reason = conversation.locked ? "Locked" : "Unnamed";
  const word = isMonitoring ? "Monitoring" : reason;
  return make("button", { className: "explains", onclick: () => explain(word) }, word);
}

function conversationRow(conversation) {
  const { id, client = "", opening = "", last_used, counts = {}, withheld = {} } = conversation;
  const disclosed = Object.fromEntries(Object.entries(withheld).map(([kind, count]) => [`WITHHELD_${kind}`, count]));
  const lines = make(
    "div", { className: "lines" },
    line(make("span", { className: "opening" }, ...withMarks(opening || "(no opening words)"))),
    line(make("span", { className: "id" }, id), make("small", {}, client)),
    line(make("time", {}, last_used ? clock(last_used) : ""), ...chips({ ...counts, ...disclosed })),
  );
  const forgetButton = make("button", { ariaLabel: `Forget ${id}`, onclick: () => forget(conversation) }, "Forget");
  return make("li", {}, lines, make("div", { className: "actions" }, maskingControl(conversation), forgetButton));
}

const rows = new Rows($("conversations"), conversationRow, $("conversations-waiting"));

async function load() {
  const attempt = ++latestLoad;
  const query = new URLSearchParams({ limit: PAGE, offset, search: $("search").value, off: $("only-off").checked });
  isLoading = true;
  const listing = await call("GET", `conversations?${query}`, undefined, SEARCH_MS).catch(() => null); // the banner says why
  if (attempt !== latestLoad) return;
  isLoading = false;
  if (!listing) return;
  const { conversations, total, damaged = [] } = listing;
  if (offset && offset >= total) return turnTo(0);
  rows.show([...conversations, ...damaged.map((id) => ({ id, isDamaged: true }))], isAsked);
  isAsked = false;
  const range = total > PAGE ? `${offset + 1} to ${Math.min(offset + PAGE, total)} of ` : "";
  setText($("conversations-count"), `${range}${total.toLocaleString()}`);
  $("newer").disabled = !offset;
  $("older").disabled = offset + PAGE >= total;
}

function loadAtOnce() {
  isAsked = true;
  return load();
}

function turnTo(newOffset) {
  offset = Math.max(0, newOffset);
  $("conversations").scrollTop = 0;
  return loadAtOnce();
}

export const refreshConversations = () => isLoading || load();

$("search").oninput = $("only-off").onchange = () => turnTo(0);
$("newer").onclick = () => turnTo(offset - PAGE);
$("older").onclick = () => turnTo(offset + PAGE);
$("show-unmasked").onclick = async () => {
  $("search").value = "";
  $("only-off").checked = true;
  await turnTo(0);
  $("conversations-title").focus();
};
