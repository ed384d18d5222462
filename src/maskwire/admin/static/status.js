// The banner, the two switches, the totals and the charts.
import { act } from "./api.js";
import { $, ask, chips, clock, counted, explain, setText, sum, tint } from "./page.js";

const SLOTS = 60;
let isMonitoring = false;
const AS_THEY_CAME = "requests reach the provider as they came";

function warning(status) {
  if (!status.store_reachable) return `Requests are refused: ${status.store_error}`;
  if (status.mode === "monitor") return `MONITORING ONLY: ${AS_THEY_CAME}`;
  if (!status.enabled) return `MASKING IS OFF: ${AS_THEY_CAME}`;
  if (status.conversations_off.length) return `MASKING IS OFF for ${counted(status.conversations_off.length, "conversation")}`;
  return status.reload_error && `Not reloaded: ${status.reload_error}`;
}

function showBanner(text, isBad) {
  setText($("banner"), text);
  $("state").className = isBad ? "alarm" : "";
  document.title = isBad ? "⚠ maskwire" : "maskwire";
}

export function showStale(since) {
  showBanner(`The proxy does not answer. This page is out of date: it shows ${clock(since)}.`, true);
  document.body.classList.add("stale");
}

export function showStatus(status) {
  const text = warning(status);
  showBanner(text || `Live. Masking is on, and tables are kept in ${status.store}.`, Boolean(text));
  document.body.classList.remove("stale");
  $("show-unmasked").hidden = !status.enabled || !status.conversations_off.length;
  $("masking").ariaChecked = status.enabled && status.mode === "enforce";
  isMonitoring = status.mode === "monitor";
  $("guardian").ariaChecked = status.guardian;
  setText($("requests"), status.requests.toLocaleString());
  setText($("masked"), sum(status.masked).toLocaleString());
  setText($("unmasked"), sum(status.unmasked).toLocaleString());
  $("unmasked").classList.toggle("bad", sum(status.unmasked) > 0);
  setText($("latency"), `${status.mean_added_ms.toFixed(1)} ms`);
  showCounts(status);
}

// The chart and its legend are drawn from the same slots, so they cannot disagree.
function showCounts(status) {
  const { step_seconds: step, slots } = status.timeline[isMonitoring ? "unmasked" : "masked"];
  const totals = {};
  for (const [type, count] of slots.flatMap(Object.entries)) totals[type] = (totals[type] ?? 0) + count;
  const columns = slots.map((slot) => Object.entries(slot).sort().map(([type, height]) => ({ tint: tint(type), height })));
  const most = drawColumns($("counts-chart"), columns);
  setText($("counts-name"), isMonitoring ? "New values found, not masked" : "New values masked");
  setText($("counts-scale"), most ? `up to ${most} in ${step} s` : "");
  setText($("counts-from"), clock(status.started + (slots.length - SLOTS) * step));
  const legend = chips(totals);
  if ($("legend").textContent !== legend.map((chip) => chip.textContent).join("")) $("legend").replaceChildren(...legend);
}

export function showLatency(receipts) {
  const columns = receipts.slice(0, SLOTS).reverse().map((receipt) => [{ tint: "", height: receipt.added_ms }]);
  const slowest = drawColumns($("latency-chart"), columns);
  setText($("latency-scale"), slowest ? `up to ${slowest.toFixed(1)} ms` : "");
}

// Each column is a list of bars, stacked from the bottom. Returns the height of the tallest column.
function drawColumns(chart, columns) {
  const tallest = Math.max(0, ...columns.map((column) => sum(column.map((bar) => bar.height))));
  const { width, height } = chart.viewBox.baseVal;
  const shapes = columns.flatMap((column, place) => {
    let top = height;
    return column.map((bar) => {
      const size = (bar.height / (tallest || 1)) * height;
      const shape = document.createElementNS(chart.namespaceURI, "rect");
      const x = ((SLOTS - columns.length + place) * width) / SLOTS;
      const attributes = { class: bar.tint, x, y: (top -= size), width: width / SLOTS - 2, height: size };
      for (const [name, setting] of Object.entries(attributes)) shape.setAttribute(name, setting);
      return shape;
    });
  });
  chart.replaceChildren(...shapes);
  return tallest;
}

$("masking").onclick = async () => {
  if (isMonitoring) return explain("Monitoring");
  if ($("masking").ariaChecked !== "true") return act("POST", "on", {}, "Masking is on.");
  const question = `Switch masking off for every conversation? Until it is on again, ${AS_THEY_CAME}.`;
  if (await ask(question, "", "Switch off")) await act("POST", "off", {}, "Masking is off.");
};

$("guardian").onclick = () => {
  const position = $("guardian").ariaChecked === "true" ? "off" : "on";
  act("POST", position, { only: "guardian" }, `The guardian is ${position}. ${$("guardian-help").textContent}`);
};
