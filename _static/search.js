// The search page, and the marks on the page that a result leads to. _ext/booksearch.py has the passages.
(() => {
  const WORD = /\d+(?:\.\d+)*|\p{L}[\p{L}\p{M}\d]*/gu;
  const MATHS = /\\\(.*?\\\)|\\\[.*?\\\]/gs;
  const FILLER = new Set("a an and are do does for how i in is it of on or the to what when why".split(" "));
  const EXCERPT = 240, SHOWN = 40;

  // Accents, plurals and British or American spelling make no difference.
  const stem = (word) => word.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "")
    .replace(/(?<=...)ies$/, "y").replace(/(?<=ss)es$/, "").replace(/(?<=.[^sui])s$/, "")
    .replace(/(?<=...)our/, "or").replace(/(?<=...)is(?=e|at|ing)/, "iz").replace(/(?<=..el)l(?=ed|ing)/, "")
    .replace(/^equation$/, "eq").replace(/^fig$/, "figure");
  const split = (text) => text.replace(MATHS, " ").match(WORD) ?? [];
  const stems = (text) => split(text).map(stem);
  const holds = (text, phrase) => ` ${stems(text).join(" ")} `.includes(` ${phrase} `);

  /** The index of the text that shows the query best: as a phrase, or else by most of its words. */
  function best(texts, terms, phrase) {
    const scores = texts.map((text) =>
      new Set(stems(text).filter((word) => terms.has(word))).size + 10 * holds(text, phrase));
    const top = Math.max(0, ...scores);
    return top ? scores.indexOf(top) : -1;
  }

  /** Wrap each of `terms` under `root` in <mark>, outside formulas, explorers and editors. */
  function mark(root, terms) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode);
    for (const text of texts) {
      if (text.parentElement.closest(".math, script, style, svg, textarea, .cm-editor")) continue;
      for (const found of [...text.data.matchAll(WORD)].reverse()) {
        if (!terms.has(stem(found[0]))) continue;
        const range = new Range();
        range.setStart(text, found.index);
        range.setEnd(text, found.index + found[0].length);
        range.surroundContents(document.createElement("mark"));
      }
    }
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  /** About EXCERPT characters round the first of `terms`, cut between words and formulas. */
  function excerpt(text, terms, phrase) {
    const pieces = text.match(new RegExp(`${MATHS.source}|\\s+|(?:(?!\\\\[(\\[])\\S)+`, "gs")) ?? [];
    const hit = (i) => stems(pieces[i]).some((word) => terms.has(word));
    const places = [...pieces.keys()].filter(hit);
    const first = places.find((i) => holds(pieces.slice(i, i + 12).join(""), phrase)) ?? places[0] ?? 0;
    const from = first < 30 ? 0 : first - 16;
    let to = from;
    for (let length = 0; to < pieces.length && (length < EXCERPT || to <= first); to++) length += pieces[to].length;
    const parts = pieces.slice(from, to).map((piece) =>
      /^\\[(\[]/.test(piece) ? element("span", { className: "math" }, piece) : piece);
    return element("p", {}, from ? "… " : "", ...parts, to < pieces.length ? " …" : "");
  }

  function finder(passages) {
    const index = new MiniSearch({
      fields: ["title", "text", "folded"], tokenize: split, processTerm: stem,
      stringifyField: (value) => [value].flat().join(" "),
    });
    index.addAll(passages.map((passage, id) => ({ ...passage, id })));
    const isWord = (term) => !/\d/.test(term);
    const options = { boost: { title: 3, folded: 0.2 }, prefix: (term) => isWord(term) && term.length > 3 };
    const fuzzy = (term) => isWord(term) && term.length > 4 && 0.2;
    return (query) => {
      const phrase = stems(query).join(" ");
      const wanted = split(query).filter((word) => !FILLER.has(word.toLowerCase())).join(" ") || query;
      let hits = [];  // every word as typed; failing that, with slips; failing that, any word
      for (const wider of [{ combineWith: "AND" }, { combineWith: "AND", fuzzy }, { fuzzy }]) {
        if (!hits.length) hits = index.search(wanted, { ...options, ...wider });
      }
      return hits.map(({ id, score, terms }) => {
        const passage = passages[id], { title, text, kind } = passage;
        // First comes what the query names or numbers; then pages, and sections, with it in their title.
        const [number, ...rest] = stems(title), name = stems(title).join(" ");
        const names = [name, ...(/^48\./.test(number) ? [number, rest.join(" ")] : [])];
        const named = names.includes(phrase) && !(kind === "entry" && /\S\s+\S/.test(query)); // words are no identifier
        const titled = kind !== "entry" && holds(title, phrase);
        const rank = named || titled ? 1 + 2 * named + (kind === "page") : 0;
        const weight = (text.some((block) => holds(block, phrase)) ? 3 : 1) * (kind === "entry" ? 0.4 : 1);
        return { passage, phrase, terms: new Set(terms), rank, score: score * weight };
      }).sort((a, b) => b.rank - a.rank || b.score - a.score);
    };
  }

  function result({ passage, terms, phrase }) {
    const { url, anchor, title, page, text, folded, lead } = passage;
    const at = best(text, terms, phrase), titled = best([title], terms, phrase) === 0;
    const opening = Math.max(0, text.findIndex((block) => block.length > 45));
    const address = `${url}?${new URLSearchParams({ mark: [...terms].join(" "), q: phrase })}#${anchor}`;
    const heading = element("a", { href: address }, title);
    const lines = at < 0 && !titled && folded?.length  // a solution is not given away in passing
      ? element("p", {}, element("em", {}, "In folded code, a hint or an answer."))
      : excerpt(lead ?? text[holds(title, phrase) ? opening : Math.max(at, 0)] ?? "", terms, phrase);
    for (const part of [heading, lines]) mark(part, terms);
    return element("li", {}, heading, element("small", {}, page === title ? "" : page), lines);
  }

  function runSearchPage(passages) {
    const find = finder(passages), input = document.querySelector("article input[name=q]");
    const list = document.getElementById("search-results"), status = document.getElementById("search-status");
    function show() {
      const query = input.value.trim(), hits = find(query), count = hits.length;
      history.replaceState(null, "", `?${new URLSearchParams({ q: query })}`);
      window.MathJax?.typesetClear?.([list]);
      list.replaceChildren(...hits.slice(0, SHOWN).map(result));
      status.textContent = !query ? "" : !count ? `Nothing in the book matches “${query}”.`
        : count > SHOWN ? `The best ${SHOWN} of ${count} results.` : `${count} result${count > 1 ? "s" : ""}.`;
      window.MathJax?.startup?.promise.then(() => MathJax.typesetPromise([list]));
    }
    let timer;
    input.addEventListener("input", () => (clearTimeout(timer), timer = setTimeout(show, 150)));
    input.value = new URLSearchParams(location.search).get("q") ?? "";
    if (!input.value) input.focus();
    show();
  }

  /** Mark the words in the section that a result names, and show the block that it quoted. */
  function land(terms, phrase) {
    const UNITS = "section, dl.py.class, dl.py.function, figure[id], div.math[id]";
    const unit = document.getElementById(decodeURIComponent(location.hash.slice(1)))?.closest(UNITS);
    if (!unit) return;
    mark(unit, terms);
    if (unit.matches("figure, div")) return;
    const marks = [...unit.querySelectorAll("mark")].filter((m) => m.closest("section, dl.py.class, dl.py.function") === unit);
    const block = (m) => m.closest("tr") ?? m.closest("h1, h2, h3, h4, h5, p, pre, dt, dd, li") ?? m;
    const open = marks.filter((m) => !m.closest("details")), candidates = open.length ? open : marks;
    const chosen = candidates[best(candidates.map((m) => block(m).innerText || block(m).textContent), terms, phrase)];
    if (!chosen || chosen.closest("h1, h2, h3, h4, h5, dt.sig")) return;
    for (let fold = chosen; (fold = fold.parentElement.closest("details"));) fold.open = true;
    holdInView(chosen, "center");
  }

  document.addEventListener("DOMContentLoaded", () => window.bookPassages && runSearchPage(window.bookPassages));
  window.addEventListener("load", () => {
    const asked = new URLSearchParams(location.search);
    if (!asked.has("mark")) return;
    requestAnimationFrame(() => {
      land(new Set(asked.get("mark").split(" ")), asked.get("q") ?? "");
      history.replaceState(null, "", location.pathname + location.hash);  // a reload stays where the reader is
    });
  });
})();
