// Everything that comes from the proxy or the user reaches the page as text nodes, never as markup.
const TYPES = ["EMAIL", "PHONE", "SECRET", "BANK_CARD", "ID_CARD", "IBAN", "IP", "SSN"];
const SLOTS = 60;
const KEPT = 5000;
const SHOWN = 50;
const REFRESH_MS = 2000;

const $ = (id) => document.getElementById(id);
const sum = (counts) => Object.values(counts).reduce((total, count) => total + count, 0);
const clock = (seconds) => new Date(seconds * 1000).toLocaleTimeString([], { hour12: false });
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
let token = "";
let events = [];
let shownConversations = "";

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function tint(type) {
  if (!TYPES.includes(type)) TYPES.push(type);
  return `t${TYPES.indexOf(type) % 8}`;
}

function chips(counts) {
  return Object.entries(counts).sort().map(([type, count]) => make("span", `chip ${tint(type)}`, `${type} ${count}`));
}

async function call(method, path, body) {
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) });
  if (response.ok) return response;
  throw Object.assign(new Error((await response.json()).error.message), { status: response.status });
}

async function act(method, path, body) {
  try {
    await call(method, path, body);
    $("problem").hidden = true;
  } catch (error) {
    $("problem").textContent = error.message;
    $("problem").hidden = false;
  }
  await refresh();
}

function warning(status) {
  if (status.mode === "monitor") return "MONITORING ONLY: nothing is masked, and requests reach the provider as they came";
  if (!status.enabled) return "MASKING IS OFF: requests reach the provider as they came";
  const off = status.conversations_off.length;
  if (off) return `MASKING IS OFF for ${off} conversation${off > 1 ? "s" : ""}`;
  return status.store_reachable ? "" : "The store cannot be reached, so requests are refused";
}

function showStatus(status) {
  const text = warning(status);
  if ($("banner").textContent !== text) $("banner").textContent = text;
  $("banner").hidden = !text;
  document.title = text ? "⚠ maskwire" : "maskwire";
  $("masking").ariaChecked = status.enabled;
  $("guardian").ariaChecked = status.guardian;
  $("requests").textContent = status.requests.toLocaleString();
  $("masked").textContent = sum(status.masked).toLocaleString();
  $("latency").textContent = `${status.mean_added_ms.toFixed(1)} ms`;
  $("store").textContent = status.store;
  $("legend").replaceChildren(...chips(status.masked));
}

function conversationRow({ id, counts, withheld, enabled, locked, switchable }) {
  const toggle = make("button", "", "Masking");
  Object.assign(toggle, { id: `switch-${id}`, role: "switch", ariaChecked: enabled, disabled: !switchable });
  toggle.ariaLabel = `Masking for ${id}`;
  if (!switchable && !locked) toggle.title = "Found by its opening, which strangers may share";
  toggle.onclick = () => act("POST", enabled ? "off" : "on", { conversation: id });
  const forget = make("button", "", "Forget");
  Object.assign(forget, { id: `forget-${id}`, ariaLabel: `Forget ${id}` });
  forget.onclick = () => confirm("Forget this conversation's values for good?") && act("DELETE", `conversations/${id}`);
  const disclosed = Object.fromEntries(Object.entries(withheld).map(([kind, count]) => [`WITHHELD_${kind}`, count]));
  const name = Object.assign(make("span", "id", id.slice(0, 10)), { title: id });
  const lock = locked ? [make("span", "bad", "Locked")] : [];
  return make("li", "", name, make("span", "chips", ...chips({ ...counts, ...disclosed })), ...lock, toggle, forget);
}

function showConversations(conversations) {
  const state = JSON.stringify(conversations.map(({ last_used, ...rest }) => rest));
  if (state === shownConversations) return;
  shownConversations = state;
  const focused = document.activeElement.id;
  $("conversations").replaceChildren(...conversations.map(conversationRow));
  if (focused.includes("-")) ($(focused) ?? $("conversations")).focus();
}

function receiptRow(event) {
  const head = [make("time", "", clock(event.time)), make("span", "id", event.conversation.slice(0, 10))];
  if (event.event === "action") return make("li", "", ...head, `admin: ${event.action}`);
  const notes = [event.mode === "enforce" ? "" : "NOT MASKED", event.error].filter(Boolean);
  return make(
    "li", "", ...head, `${event.endpoint} ${event.status}`, make("span", "chips", ...chips(event.counts)),
    make("small", "", `+${event.added_ms.toFixed(1)} ms`), ...notes.map((note) => make("span", "bad", note)),
  );
}

// Each column is a list of [class, value], stacked from the bottom. Returns the tallest total.
function drawColumns(chart, columns) {
  const tallest = Math.max(0, ...columns.map((column) => sum(column.map(([, value]) => value))));
  const { width, height } = chart.viewBox.baseVal;
  const bars = columns.flatMap((column, place) => {
    let top = height;
    return column.map(([className, value]) => {
      const size = (value / (tallest || 1)) * height;
      const bar = document.createElementNS(chart.namespaceURI, "rect");
      const x = ((SLOTS - columns.length + place) * width) / SLOTS;
      const attributes = { class: className, x, y: (top -= size), width: width / SLOTS - 2, height: size };
      for (const [name, setting] of Object.entries(attributes)) bar.setAttribute(name, setting);
      return bar;
    });
  });
  chart.replaceChildren(...bars);
  return tallest;
}

function showEvents() {
  $("receipts").replaceChildren(...events.slice(-SHOWN).reverse().map(receiptRow));
  const receipts = events.filter((event) => event.event === "request");
  const now = Math.max(Date.now() / 1000, receipts.at(-1)?.time ?? 0);
  const age = now - (receipts[0]?.time ?? now);
  const step = [1, 5, 15, 60, 300].find((seconds) => seconds * SLOTS > age) ?? 3600;
  const slots = Array.from({ length: SLOTS }, () => ({}));
  for (const { time, counts, mode } of receipts) {
    const slot = mode === "enforce" && slots[SLOTS - 1 - Math.floor(now / step) + Math.floor(time / step)];
    if (slot) for (const [type, count] of Object.entries(counts)) slot[type] = (slot[type] ?? 0) + count;
  }
  const most = drawColumns($("counts-chart"), slots.map((slot) => Object.entries(slot).sort().map(([type, count]) => [tint(type), count])));
  $("counts-scale").textContent = most ? `up to ${most} in ${step} s` : "";
  $("counts-from").textContent = clock(now - step * SLOTS);
  const slowest = drawColumns($("latency-chart"), receipts.slice(-SLOTS).map((receipt) => [["", receipt.added_ms]]));
  $("latency-scale").textContent = slowest ? `up to ${slowest.toFixed(1)} ms` : "";
}

async function refresh() {
  showStatus(await (await call("GET", "status")).json());
  showEvents();
  const listing = await call("GET", `conversations?limit=${SHOWN}`).catch(() => null); // the banner tells of a store that is down
  if (listing) showConversations((await listing.json()).conversations);
}

let redraw = null;
async function follow() {
  const reader = (await call("GET", "events?replay=true")).body.pipeThrough(new TextDecoderStream()).getReader();
  $("connection").textContent = "Live";
  events = [];
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    events.push(...lines.filter((line) => line.startsWith("data: ")).map((line) => JSON.parse(line.slice(6))));
    events = events.slice(-KEPT);
    redraw ??= pause(150).then(refresh).catch(() => {}).finally(() => (redraw = null));
  }
}

let latestTry = 0;
async function tryText() {
  const text = $("text").value;
  const attempt = ++latestTry;
  await pause(100);
  if (attempt !== latestTry) return;
  const reply = await call("POST", "test", { text }).then((response) => response.json(), (error) => ({ masked: error.message, findings: [] }));
  if (attempt !== latestTry) return;
  const points = [...text]; // offsets count code points
  let position = 0;
  const parts = reply.findings.flatMap(({ start, end, type, rule }) => {
    const mark = Object.assign(make("mark", tint(type), points.slice(start, end).join("")), { title: `${type} (${rule})` });
    const before = points.slice(position, start).join("");
    position = end;
    return [before, mark];
  });
  $("findings").replaceChildren(...parts, points.slice(position).join(""));
  $("seen").textContent = reply.masked;
}

async function start(candidate) {
  token = candidate;
  try {
    await refresh();
  } catch (error) {
    $("sign-in-error").textContent = error.status === 401 ? candidate && "That is not the token." : error.message;
    $("sign-in").hidden = false;
    $("token").focus();
    return;
  }
  sessionStorage.setItem("token", token);
  $("sign-in").hidden = true;
  document.querySelector("main").hidden = $("switches").hidden = false;
  setInterval(() => refresh().catch(() => {}), REFRESH_MS); // another replica may have been switched
  for (;;) {
    await follow().catch(() => {});
    $("connection").replaceChildren(make("span", "bad", "The proxy does not answer. What you see may be out of date."));
    await pause(REFRESH_MS);
  }
}

const flipped = (button) => (button.ariaChecked === "true" ? "off" : "on");
$("masking").onclick = () => act("POST", flipped($("masking")), {});
$("guardian").onclick = () => act("POST", flipped($("guardian")), { only: "guardian" });
$("text").oninput = tryText;
$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  start($("token").value.trim());
};
addEventListener("hashchange", () => location.reload());

const given = new URLSearchParams(location.hash.slice(1)).get("token");
history.replaceState(null, "", location.pathname);
start(given ?? sessionStorage.getItem("token") ?? "");
