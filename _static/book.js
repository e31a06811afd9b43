// Whatever is wider than the column scrolls, by keyboard too, and says so. A formula first shrinks a little.
document.addEventListener("DOMContentLoaded", () => {
  const SCROLLERS = "div.math, .pst-scrollable-table-container, .highlight > pre";
  function showEdges(box) {
    const hidden = box.scrollWidth - box.clientWidth;
    const edges = [box.scrollLeft > 1 && "left", hidden - box.scrollLeft > 1 && "right"].filter(Boolean);
    if (hidden > 1) Object.assign(box, { tabIndex: 0 }).dataset.more = edges.join(" ");
    else delete box.dataset.more;
  }
  function fit(box) {
    if (box.matches(".math")) {
      box.style.fontSize = "";
      const share = box.clientWidth / box.scrollWidth;
      if (share < 1) box.style.fontSize = `${Math.max(0.72, share - 0.03)}em`;
    }
    showEdges(box);
  }
  // A box changes size when the window does, when its fold opens, and when its maths is typeset.
  const resized = new ResizeObserver((entries) => requestAnimationFrame(() => {
    for (const { target } of entries) fit(target.closest(SCROLLERS));
  }));
  const typeset = new MutationObserver((changes) => requestAnimationFrame(() => {
    new Set(changes.map(({ target }) => target.closest(SCROLLERS))).forEach((box) => box && fit(box));
  }));
  for (const box of document.querySelectorAll(`.bd-article :is(${SCROLLERS})`)) {
    resized.observe(box);
    if (!box.matches("pre")) typeset.observe(box, { childList: true, subtree: true });
    box.addEventListener("scroll", () => showEdges(box), { passive: true });
  }
});

// A drawer closes when a link in it is followed. It then gives the focus back to its button, at the
// top of the page, so the jump to the heading has to come afterwards.
document.addEventListener("click", (event) => {
  const link = event.target.closest("dialog[open] a[href^='#']");
  if (!link) return;
  event.preventDefault();
  const drawer = link.closest("dialog");
  drawer.addEventListener("close", () => location.assign(link.href), { once: true });
  drawer.close();
});

// From disk, a browser shows a linked file instead of saving it, and lets no script read it. So the
// build puts a script beside each download, which hands its text to this function.
window.saveDownload = (name, text) => {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
};
document.addEventListener("click", (event) => {
  const link = event.target.closest("a.btn-download-source-button");
  if (!link) return;
  event.preventDefault();
  document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js` }));
});

// Paper is white, whatever the theme.
window.addEventListener("beforeprint", () => {
  const { dataset } = document.documentElement, { theme } = dataset;
  dataset.theme = "light";
  window.addEventListener("afterprint", () => (dataset.theme = theme), { once: true });
});
