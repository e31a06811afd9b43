// Starts reveal.js on a deck written by slides.py.

// Shrinks a slide's text and pictures, in small steps, until nothing sticks out.
function fit(box) {
  const sticksOut = () => box.offsetHeight > box.parentElement.clientHeight ||
    [box, ...box.querySelectorAll("div.math, pre")].some((part) => part.scrollWidth > part.clientWidth + 1);
  for (let percent = 100; percent >= 40; percent -= 3) {
    box.style.setProperty("--fit", percent / 100);
    if (!sticksOut()) break;
  }
}

// An explorer or a concept check that has the focus keeps the keys that work it.
function isForTheDeck({ target, key }) {
  if (!target.closest(".ssl-explorer, .ssl-quiz")) return true;
  return key !== " " && key !== "Enter";
}

// A presenter's remote sends Page Up and Page Down, which must turn the slide even from a slider.
window.addEventListener("keydown", ({ key, target }) => key.startsWith("Page") && target.blur(), true);

window.addEventListener("load", async () => {
  await MathJax.startup.promise;
  // The speaker's window has none of MathJax's styles, but browsers draw MathML by themselves.
  for (const formula of document.querySelectorAll(".notes .math")) {
    formula.innerHTML = MathJax.tex2mml(formula.textContent.trim().slice(2, -2));
  }
  await MathJax.typesetPromise([...document.querySelectorAll(".deck-fit")]);

  document.querySelectorAll(".ssl-quiz").forEach((quiz, i) => {
    for (const choice of quiz.querySelectorAll("details")) choice.name = `quiz-${i}`; // one open at a time
  });
  for (const explorer of document.querySelectorAll(".ssl-explorer")) explorer.dataset.preventSwipe = true;

  await Reveal.initialize({
    width: 960, height: 540, margin: 0, maxScale: 5, center: false, hash: true,
    slideNumber: "c/t", transition: "none", controlsTutorial: false, scrollActivationWidth: null,
    keyboardCondition: isForTheDeck, plugins: [RevealNotes],
  });
  const refit = () => fit(Reveal.getCurrentSlide().querySelector(".deck-fit"));
  const resized = new ResizeObserver(() => requestAnimationFrame(refit));
  document.querySelectorAll(".deck-fit").forEach((box) => resized.observe(box));
  Reveal.on("slidechanged", () => {
    document.activeElement.blur(); // so that the arrow keys do not move a slider that is out of sight
    refit();
  });
  document.fonts.addEventListener("loadingdone", refit);
  refit();
  document.body.dataset.state = "ready";
});
