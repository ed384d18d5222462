// Signing in, and keeping the page up to date.
import { call, session } from "./api.js";
import { refreshConversations } from "./conversations.js";
import { refreshLists } from "./lists.js";
import { $, clearMessage, setText } from "./page.js";
import { followInPlayground } from "./playground.js";
import { RECEIPTS_SHOWN, showReceipts } from "./receipts.js";
import { showLatency, showStale, showStatus } from "./status.js";

const REFRESH_MS = 1000;
const PATIENCE_MS = 3000;
let timer;
let latestRefresh = 0;
let lastAnswer = 0;

function showSignedIn(isSignedIn) {
  for (const element of document.querySelectorAll("main, nav, #switches, #state")) element.hidden = !isSignedIn;
  $("sign-in").hidden = isSignedIn;
}

function askForToken(why) {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  clearMessage();
  setText($("sign-in-error"), why);
  showSignedIn(false);
  $("token").focus();
}

function whyRefused() {
  if (lastAnswer) return "The proxy has another token now.";
  return session.token ? "That is not the token." : "";
}

// However often it is called, only the latest call counts, and one timer follows it.
async function refresh() {
  const attempt = ++latestRefresh;
  clearTimeout(timer);
  const paths = ["status?timeline=true", `requests?limit=${RECEIPTS_SHOWN}`];
  const answers = await Promise.all(paths.map((path) => call("GET", path, undefined, PATIENCE_MS))).catch((error) => error);
  if (attempt !== latestRefresh) return;
  if (answers.status === 401) {
    askForToken(whyRefused());
    $("token").value = "";
    lastAnswer = 0;
    return;
  }
  if (!(answers instanceof Error)) show(...answers);
  else if (lastAnswer) showStale(lastAnswer);
  else askForToken(answers.message);
  if (!document.hidden) timer = setTimeout(refresh, REFRESH_MS);
}

function show(status, { requests }) {
  if (document.body.classList.contains("stale")) clearMessage();
  lastAnswer = Date.now() / 1000;
  sessionStorage.setItem("token", session.token);
  showSignedIn(true);
  showStatus(status);
  showReceipts(requests);
  showLatency(requests);
  followInPlayground(status);
  refreshConversations();
  refreshLists();
}

function signIn(token) {
  // A header takes nothing else, and no token has it.
  session.token = token.replace(/[^ -~]/g, "?");
  refresh();
}

$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  signIn($("token").value.trim());
};
for (const button of document.querySelectorAll("[data-goes-to]")) button.onclick = () => $(button.dataset.goesTo).focus();
document.addEventListener("visibilitychange", () => document.hidden || refresh());
addEventListener("hashchange", () => location.reload());

session.refresh = refresh;
const given = new URLSearchParams(location.hash.slice(1)).get("token");
history.replaceState(null, "", location.pathname);
signIn(given ?? sessionStorage.getItem("token") ?? "");
