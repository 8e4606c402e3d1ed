"use strict";
const element = (id) => document.getElementById(id);
const rows = JSON.parse(element("rows").textContent);
const pageRows = Number(element("findings").dataset.pageRows);
// A name may be spelled in another Unicode form than the one that is typed.
const folded = (text) => text.normalize().toLowerCase();
let searchable;
let chosen = rows;
let start = 0;

function show(first) {
  start = first;
  const end = Math.min(start + pageRows, chosen.length);
  const body = element("findings").tBodies[0];
  body.replaceChildren();
  for (const cells of chosen.slice(start, end)) {
    const row = body.insertRow();
    for (const cell of cells) row.insertCell().textContent = cell;
  }
  const [from, to, all] = [start + 1, end, chosen.length].map((number) => number.toLocaleString("en"));
  element("range").textContent = chosen.length ? `${from} to ${to} of ${all}` : "No finding fits.";
  element("previous").disabled = start === 0;
  element("next").disabled = end === chosen.length;
}

function choose() {
  searchable ??= rows.map((cells) => folded(cells.slice(1).join("\n")));
  const sought = folded(element("search").value);
  const status = element("status").value;
  chosen = rows.filter((cells, index) => (!status || cells[0] === status) && searchable[index].includes(sought));
  show(0);
}

element("search").addEventListener("input", choose);
element("status").addEventListener("change", choose);
element("previous").addEventListener("click", () => show(start - pageRows));
element("next").addEventListener("click", () => show(start + pageRows));
element("controls").hidden = false;
show(0);
