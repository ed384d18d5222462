// One request as the provider got it, and correcting its masking from there.
import { act, call } from "./api.js";
import { $, ask, clock, counted, fill, make, mark, say, setText, withMarks } from "./page.js";
import { Rows, hasSelection } from "./rows.js";

const LOAD_MS = 30000;
const CHARACTERS_AT_ONCE = 50000;
const LONGEST_SELECTION = 1000;
const PREVIEW = 120;
const OLD_PARTS_OPEN = 2;
const TITLES = { user: "User", assistant: "Assistant", tool: "Tool result", system: "System prompt", tools: "Tool definitions", other: "Other fields" };
const RARELY_READ = ["system", "tools", "other"];
let isOpening = false;

// A browser takes seconds to lay out megabytes, so a long text comes a stretch at a time.
function longText(text) {
  const element = make("pre", {});
  const more = make("button", { onclick: () => showMore() });
  let shown = 0;
  function showMore() {
    const boundary = text.slice(shown + CHARACTERS_AT_ONCE, shown + CHARACTERS_AT_ONCE + 100).indexOf(">") + 1;
    const stretch = text.slice(shown, (shown += CHARACTERS_AT_ONCE + boundary));
    more.before(fill(make("span", {}), withMarks(stretch)));
    more.textContent = `Show more (${counted(text.length - shown, "character")} left)`;
    if (shown >= text.length) more.remove();
  }
  element.append(more);
  showMore();
  return element;
}

// Its content is built when it is first opened.
function section(summary, isOpen, content) {
  const details = make("details", {}, make("summary", {}, ...summary));
  const build = () => details.childElementCount === 1 && details.append(fill(make("div", {}), content()));
  details.addEventListener("toggle", build);
  if (isOpen) build();
  details.open = isOpen;
  return details;
}

function partContent(pieces) {
  const blocks = [];
  for (const { label, text, picture } of pieces) {
    const line = label ? `${label}: ${text}` : text;
    if (picture) blocks.push(make("img", { src: picture, alt: "A picture, as the provider got it" }));
    else if (typeof blocks.at(-1) === "string") blocks[blocks.length - 1] += `\n${line}`;
    else blocks.push(line);
  }
  return blocks.map((block) => (typeof block === "string" ? longText(block) : block));
}

function showParts({ parts, sent }) {
  const messages = parts.filter((part) => part.speaker !== "other").reverse();
  const sections = [...messages, ...parts.filter((part) => part.speaker === "other")].map((part, place) => {
    const badge = part.is_new ? [make("span", { className: "chip t1" }, "new")] : [];
    const isWanted = place < OLD_PARTS_OPEN || (part.is_new && place < 10 * OLD_PARTS_OPEN);
    const isOpen = !messages.length || (isWanted && !RARELY_READ.includes(part.speaker));
    const preview = make("small", {}, ` ${part.pieces[0].text?.slice(0, PREVIEW) ?? "a picture"}`);
    return section([`${TITLES[part.speaker]} `, ...badge, preview], isOpen, () => partContent(part.pieces));
  });
  const whole = section(["The whole body, as JSON"], false, () => [longText(JSON.stringify(sent, null, 2))]);
  fill($("parts"), [...sections, whole]);
}

async function allow({ id: placeholder, rule, conversation }, button) {
  const question = `Send the value behind ${placeholder} unmasked from the next message on, in every conversation?`;
  if (!(await ask(question, `Found by ${rule} in ${conversation}`, "Never mask this"))) return;
  const done = `${placeholder} is no longer masked. You can undo this under “Allowed and hidden”.`;
  if (await act("POST", "allow", { conversation, placeholder }, done)) button.textContent = "Allowed ✓";
}

function placeholderRow(finding) {
  const tools = finding.tools.length ? `; its value went to ${finding.tools.join(", ")}` : "";
  const lines = make("div", { className: "lines" }, mark(finding.id), make("small", {}, ` ${finding.rule}${tools}`));
  const onclick = finding.is_stable ? () => say("This value is kept in no conversation. Type it under “Allowed and hidden”.") : ({ target }) => allow(finding, target);
  return make("li", {}, lines, make("button", { ariaLabel: `Never mask ${finding.id}`, onclick }, "Never mask this"));
}

const placeholders = new Rows($("placeholders"), placeholderRow);

function showFindings({ findings, restored, conversation }) {
  const calls = Map.groupBy(restored, (entry) => entry.placeholder);
  const all = new Map(findings.map((finding) => [finding.placeholder, finding]));
  for (const placeholder of calls.keys()) if (!all.has(placeholder)) all.set(placeholder, { rule: "from an earlier request" });
  placeholders.show([], true); // a row of another request may look the same, and mean another value
  placeholders.show([...all].map(([id, finding]) => ({ ...finding, id, conversation, tools: (calls.get(id) ?? []).map((entry) => entry.tool) })), true);
}

function show(view) {
  const status = view.status ? `status ${view.status}` : "no answer yet";
  setText($("request-facts"), [clock(view.time), view.target ?? view.endpoint, status, view.id, view.conversation].filter(Boolean).join("   "));
  const notes = [view.error && `Stopped: ${view.error}`, view.not_kept, ...view.withheld].filter(Boolean);
  fill($("request-notes"), notes.map((note) => make("p", {}, note)));
  $("request-body").hidden = view.sent === null;
  $("selected").value = "";
  showParts(view);
  showFindings(view);
  $("inspector").showModal();
  $("parts").scrollTop = $("placeholders").scrollTop = 0;
}

export async function inspect(request) {
  if (isOpening) return;
  isOpening = true;
  try {
    show(await call("GET", `requests/${request}`, undefined, LOAD_MS));
  } catch (error) {
    say(error.message, true);
  } finally {
    isOpening = false;
  }
}

document.addEventListener("selectionchange", () => {
  if (hasSelection($("parts"))) $("selected").value = String(getSelection()).trim().split("\n")[0].slice(0, LONGEST_SELECTION);
});
$("parts").addEventListener("click", ({ target }) => {
  if (target.matches("mark") && !hasSelection($("parts"))) placeholders.reveal(target.textContent);
});
$("close-inspector").onclick = () => $("inspector").close();
$("hide-selected").onsubmit = async (event) => {
  event.preventDefault();
  if (await act("POST", "hide", { text: $("selected").value }, "It is masked from the next message on.")) $("selected").value = "";
};
