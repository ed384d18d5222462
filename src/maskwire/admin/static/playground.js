// Trying a text against the running proxy.
import { call } from "./api.js";
import { $, counted, fill, make, setText, tint, withMarks } from "./page.js";

const TYPING_MS = 100;
const SCAN_MS = 30000;
const CHARACTERS_SHOWN = 100000;
const FINDINGS_SHOWN = 500;
const LONGEST_VALUE = 80;
const NOTES = { off: "Masking is off, so this text would go as it is.", monitor: "The proxy only monitors, so this text would go as it is." };
let latestTry = 0;
let circumstances = "";

function showFindings(text, findings) {
  const points = findings.length ? [...text] : []; // offsets count code points
  const lines = findings.slice(0, FINDINGS_SHOWN).map(({ start, end, type, rule }) => {
    const value = points.slice(start, Math.min(end, start + LONGEST_VALUE)).join("");
    return make("p", {}, make("mark", { className: tint(type) }, value), make("small", {}, ` ${type}, ${rule}`));
  });
  const rest = findings.length - lines.length;
  fill($("findings"), [...lines, rest ? `and ${rest.toLocaleString()} more` : ""]);
}

function show(text, { sent, findings, note }) {
  const rest = sent.length - CHARACTERS_SHOWN;
  fill($("seen"), [...withMarks(sent.slice(0, CHARACTERS_SHOWN)), rest > 0 ? `\n… and ${counted(rest, "character")} more` : ""]);
  showFindings(text, findings);
  setText($("seen-note"), note);
}

async function tryText() {
  const text = $("text").value;
  const attempt = ++latestTry;
  await new Promise((resolve) => setTimeout(resolve, TYPING_MS));
  if (attempt !== latestTry) return;
  let result = { sent: "", findings: [], note: "" };
  try {
    const { sent, findings, blocked, mode } = await call("POST", "test", { text }, SCAN_MS);
    const note = blocked.length ? `This would be refused, because ${blocked.join(" and ")} is blocked.` : NOTES[mode];
    result = { sent: sent ?? "", findings, note: (text && note) || "" };
  } catch (error) {
    result.note = error.message;
    circumstances = "";
  }
  if (attempt === latestTry) show(text, result);
}

// The same text goes another way once a switch, a list or a setting has changed.
export function followInPlayground(status) {
  const now = JSON.stringify([status.started, status.enabled, status.guardian, status.revision]);
  if (now !== circumstances && $("text").value) tryText();
  circumstances = now;
}

$("text").oninput = tryText;
