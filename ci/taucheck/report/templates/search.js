"use strict";
// Filters the matrix. A word that names a backend picks its column, and one that names a curve its page.
const form = document.getElementById("search");
const input = form.elements.q;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const fold = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");
const bare = (text) => fold(text).replace(/[-_]/g, "");
const tabs = all(".tabs a");
const targets = new Set(all("th[data-target]").map((th) => fold(th.dataset.target)));
const rows = all(".found tbody tr, .found li").map((element) => {
  const link = element.querySelector("a");
  const text = `${(element.querySelector("th") ?? element).textContent} ${element.dataset.also ?? ""}`;
  return { element, link, name: fold(link.textContent), text: fold(text) };
});
let destination;

// What the marks of a row say, in the legend's words. A small letter is a mark that holds in part.
const meaning = new Map(all(".legend b").map((b) => [b.textContent, b.nextSibling.textContent]));
const states = (row) =>
  all("td:not([hidden]) b:not(:empty)", row.element)
    .map((b) => meaning.get(b.textContent) ?? meaning.get("t"))
    .join("");

function filter() {
  const typed = fold(input.value).replace(/\(\)/g, "").split(/\s+/).filter(Boolean);
  const tabOf = (word) => tabs.find(({ dataset: d }) => d.name && [d.name, d.title].map(bare).includes(bare(word)));
  const curve = typed.map(tabOf).find((tab) => tab && !tab.hasAttribute("aria-current"));
  const columns = typed.filter((word) => targets.has(word));
  const words = typed
    .filter((word) => !tabOf(word) && !targets.has(word))
    .map((word) => word.replace(/^bec_gf\d+_[a-z]+_/, "kernel/").replace(/:.*/, ""));

  for (const table of all(".found table")) {
    const hidden = [...table.rows[0].cells].map(
      ({ dataset: d }) => d.target !== undefined && columns.length > 0 && !columns.includes(fold(d.target)),
    );
    for (const row of table.rows) hidden.forEach((state, i) => (row.cells[i].hidden = state));
  }
  const found = rows.filter((row) => {
    const matches = words.every((word) => row.text.includes(word) || states(row).includes(word));
    row.element.hidden = !matches || (columns.length > 0 && !states(row));
    return !row.element.hidden;
  });
  for (const section of all(".found")) section.hidden = !section.querySelector(":is(tbody tr, li):not([hidden])");

  const query = input.value.trim() && `?q=${encodeURIComponent(input.value.trim())}`;
  for (const tab of tabs) tab.search = query;
  const best = found.find((row) => row.name === words.join(" ")) ?? (found.length === 1 ? found[0] : undefined);
  destination = curve ?? best?.link;
  const next = destination ? `; Enter opens ${destination.dataset.title ?? destination.textContent}` : "";
  form.querySelector("output").value = typed.length ? `${found.length || "None"} of ${rows.length} entries${next}` : "";
  return query;
}

input.addEventListener("input", () => history.replaceState(null, "", location.pathname + filter() + "#matrix"));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  destination?.click();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== input) {
    event.preventDefault();
    input.focus();
  }
});
form.hidden = false;
input.value = new URLSearchParams(location.search).get("q") ?? "";
if (input.value) {
  filter();
  input.focus();
}
