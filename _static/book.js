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
  // A box is measured when it nears the window, and again when it is resized or its content changes.
  const refit = (changes) => requestAnimationFrame(() => {
    new Set(changes.map(({ target }) => target.closest(SCROLLERS))).forEach((box) => box && fit(box));
  });
  const resized = new ResizeObserver(refit), typeset = new MutationObserver(refit);
  const near = new IntersectionObserver((entries) => {
    for (const { target: box, isIntersecting } of entries) {
      if (!isIntersecting) continue;
      near.unobserve(box);
      resized.observe(box);
      typeset.observe(box, { childList: true, subtree: true });
      box.addEventListener("scroll", () => showEdges(box), { passive: true });
    }
  }, { rootMargin: "600px" });
  const boxes = document.querySelectorAll(`.bd-article :is(${SCROLLERS})`);
  boxes.forEach((box) => near.observe(box));
  window.addEventListener("ssl-draw", () => boxes.forEach(fit));  // the whole page is wanted at once
});

// The theme's icons are letters of a font, which a screen reader would take for the buttons' names.
document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("[class*='fa-']:empty").forEach((icon) => icon.setAttribute("aria-hidden", "true"));
});

// The theme settles light or dark only once the page has loaded, which restyles all of it.
if (document.documentElement.dataset.mode === "auto") {
  document.documentElement.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
}

// Fonts, explorers and editors that arrive above a link's target move it.
// Hold the target in place until the page has settled, or the reader takes over.
window.holdInView = (() => {
  let place = null, timer;
  const release = () => (place = null);
  for (const sign of ["wheel", "touchstart", "pointerdown", "keydown"]) {
    window.addEventListener(sign, release, { capture: true, passive: true });
  }
  const moved = new ResizeObserver(() => {
    if (!place) return;
    place();
    clearTimeout(timer);
    timer = setTimeout(release, 2000);
  });
  return (target, block = "start") => {
    place = () => target.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    moved.disconnect();
    moved.observe(document.querySelector(".bd-article"));  // which also calls it once
  };
})();
(() => {
  function hold(hash) {
    const target = document.getElementById(decodeURIComponent(hash.slice(1)));
    if (target?.closest(".bd-article")) holdInView(target);
  }
  // Only a link that is followed is held: Back and Reload return to where the reader was.
  window.addEventListener("load", () => {
    if (performance.getEntriesByType("navigation")[0]?.type === "navigate") hold(location.hash);
  });
  document.addEventListener("click", ({ target, ctrlKey, metaKey, shiftKey }) => {
    const link = target.closest("a[href^='#']");
    if (link && !(ctrlKey || metaKey || shiftKey)) setTimeout(() => hold(link.hash));
  });
})();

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
