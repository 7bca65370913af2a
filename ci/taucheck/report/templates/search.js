"use strict";
// The header's search box. A word that names a curve, field or backend narrows the results to what is checked there.
const form = document.getElementById("search");
const input = form.elements.q;
const list = form.querySelector("ul");
const status = form.querySelector("output");
const root = form.dataset.root;
const SHOWN = 12;
const GREEK = { τ: "tau", λ: "lambda", μ: "mu" };

const fold = (text) =>
  text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replace(/[τλμ]/g, (letter) => GREEK[letter]);
const words = (text) => fold(text ?? "").match(/[a-z0-9]+/g) ?? [];
const bare = (text) => words(text).join("");

const script = (name) =>
  new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement("script"), { src: root + name, onload, onerror })),
  );

let loading;
const load = () =>
  (loading ??= Promise.all([script("lunr.js"), script("search-index.js")]).then(() =>
    lunr(function () {
      this.pipeline.remove(lunr.stopWordFilter);
      for (const [field, boost] of Object.entries({ name: 4, also: 4, summary: 1, text: 1 })) {
        this.field(field, { boost, extractor: (doc) => words(doc[field]) });
      }
      SEARCH.documents.forEach((doc, id) => this.add({ ...doc, id }, { boost: doc.weight }));
    }),
  ));

// Every word must match: whole, or else as the start of one, or else with a slip of one letter.
function matching(index, terms) {
  const ways = [{}, { wildcard: lunr.Query.wildcard.TRAILING, usePipeline: false }, { editDistance: 1 }];
  const ask = (clauses) => index.query((query) => clauses.forEach(([term, way]) => query.term(term, { ...way })));
  const required = (way) => ({ ...way, presence: lunr.Query.presence.REQUIRED });
  const clauses = terms.map((term) => [term, required(ways.find((way) => ask([[term, way]]).length))]);
  return ask(clauses).map(({ ref }) => SEARCH.documents[ref]);
}

function search(index, text) {
  const typed = text.replace(/bec_(gf\d+)_([a-z0-9]+)_/i, "$1 $2 kernel/").replace(/:\w+=.*/, "");
  const rest = [], places = [], domains = [];
  for (const word of typed.split(/\s+/).filter(bare)) {
    const named = SEARCH.domains.filter(({ names }) => names.some((name) => bare(name) === bare(word)));
    const meant = [...named.flatMap(({ names }) => names), ...SEARCH.places.filter((p) => bare(p) === bare(word))];
    domains.push(...named);
    if (meant.length) places.push(meant);
    else rest.push(word);
  }
  const found = rest.length ? matching(index, rest.flatMap(words)) : SEARCH.documents;
  const there = (doc) => places.every((names) => names.some((name) => SEARCH.sets[doc.on]?.includes(name)));
  const exact = (doc) => bare(doc.name) === bare(rest.join("")) && rest.length > 0;
  const rank = (doc) => (exact(doc) ? 0 : places.length && doc.kind === "kernel" ? 1 : 2);
  const results = found.filter((doc) => there(doc) || exact(doc)).sort((a, b) => rank(a) - rank(b));
  return rest.length ? results : places.length ? [...domains, ...results] : [];
}

function show(results) {
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  list.replaceChildren(
    ...results.slice(0, SHOWN).map((doc) => {
      const link = element("a", { href: root + doc.url }), item = element("li");
      link.append(element("b", { textContent: doc.name }), element("span", { textContent: `${doc.kind}: ${doc.summary}` }));
      item.append(link);
      return item;
    }),
  );
  status.value = input.value.trim() ? `${results.length || "None"} found` : "";
}

const update = async () => show(search(await load(), input.value));
input.addEventListener("focus", update);
input.addEventListener("input", update);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  await update();
  list.querySelector("a")?.click();
});
form.addEventListener("keydown", (event) => {
  const stops = [input, ...list.querySelectorAll("a")], step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
  } else if (event.key === "Escape") event.target.blur();
});
list.addEventListener("mousedown", (event) => event.preventDefault()); // Safari would close the list before the click
document.addEventListener("keydown", (event) => {
  const typing = event.target.closest("input, textarea, select, [contenteditable]");
  if (event.key === "/" && !typing && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    input.focus();
  }
});
form.hidden = false;
