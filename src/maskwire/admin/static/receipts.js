// The list of recent requests.
import { inspect } from "./inspector.js";
import { $, chips, clock, line, make, setText } from "./page.js";
import { Rows, hasSelection } from "./rows.js";

export const RECEIPTS_SHOWN = 100;

function receiptRow(receipt) {
  const open = make("button", { ariaLabel: `Open the request of ${clock(receipt.time)}` }, "Open");
  const problem = [receipt.mode === "enforce" || !receipt.size ? "" : "NOT MASKED", receipt.error].filter(Boolean).join(": ");
  const head = line(
    make("time", {}, clock(receipt.time)), `${receipt.endpoint} ${receipt.status || "…"}`,
    make("span", { className: "id" }, receipt.conversation),
  );
  const details = line(make("span", { className: "bad" }, problem), ...chips(receipt.counts));
  const row = make("li", { className: "opens" }, make("div", { className: "lines" }, head, details), open);
  row.onclick = () => hasSelection(row) || inspect(receipt.id);
  return row;
}

const rows = new Rows($("receipts"), receiptRow, $("receipts-waiting"));

export function showReceipts(receipts) {
  rows.show(receipts);
  setText($("receipts-note"), receipts.length < RECEIPTS_SHOWN ? "The latest first" : `The latest ${RECEIPTS_SHOWN}`);
}
