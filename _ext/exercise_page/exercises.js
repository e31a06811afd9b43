// A section's exercises: their boxes and buttons, the reader's kept work, and the saved notebook.
"use strict";
(() => {
  const handIn = document.querySelector(".ssl-hand-in"), { dataset: page } = handIn;
  const python = new SslPython(page.python.split(" "));
  let loading, queue = Promise.resolve();
  const sectionData = () => (loading ??= sslLoad(page.tests).catch((error) => {
    loading = null;
    throw error;
  }));

  function make(tag, className, ...children) {
    const element = Object.assign(document.createElement(tag), className && { className });
    element.append(...children);
    return element;
  }

  function button(className, words, onclick) {
    return Object.assign(make("button", className, words), { type: "button", onclick });
  }

  const NOT_KEPT = "This browser is not keeping your work. Use “Save my answers” before you leave the page.";

  class Exercise {
    busy = false;

    constructor(root) {
      const { number, mode, stub = "" } = root.dataset;
      Object.assign(this, { root, number, mode, stub, key: `sslcore:exercise:${number}` });
      const kept = this.recall();
      this.passed = kept.passed; // the text that last passed
      this.box = new SslEditorBox({
        label: `Your answer to Exercise ${number}`,
        text: kept.text,
        isCode: mode !== "written",
        onChange: () => (this.keep(), this.refresh()),
        onRun: mode === "checked" ? () => this.check() : null,
      });
      this.checkButton = button("ssl-check", "Check", () => this.check());
      this.stopButton = Object.assign(button("ssl-stop", "Stop", () => python.stop()), { hidden: true });
      this.keys = Object.assign(make("span", "ssl-keys"), { id: `ssl-keys-${number}` });
      this.verdict = make("div", "ssl-verdict");
      this.verdict.setAttribute("role", "status");
      this.warning = make("p", "ssl-warning");
      this.warning.setAttribute("role", "alert");
      this.output = Object.assign(make("pre", "ssl-output"), { tabIndex: 0 });
      this.paper = make("pre", "ssl-paper");
      const buttons = mode === "checked" ? [this.checkButton, this.stopButton] : [];
      const bar = make("div", "ssl-buttons", ...buttons, button("ssl-reset", "Reset", () => this.reset()), this.keys);
      root.append(make("div", "ssl-live", this.box.element, bar, this.warning, this.verdict, this.output), this.paper);
      root.id = `answer-${number.replaceAll(".", "-")}`;
      root.classList.add("ssl-ready", "mathjax_ignore");
      if (this.done && mode === "checked") this.tell({ status: "passed", detail: "" }, kept.text);
    }

    get touched() {
      return this.box.text.trim() !== this.stub && this.box.text.trim() !== "";
    }

    get done() {
      return this.mode === "checked" ? this.passed === this.box.text : this.touched;
    }

    recall() {
      try {
        const { text, passed } = JSON.parse(localStorage.getItem(this.key));
        if (typeof text === "string") return { text, passed };
      } catch { /* nothing was kept, or the browser forbids storage */ }
      return { text: this.stub };
    }

    keep() {
      if (this.following) return;
      try {
        if (this.box.text === this.stub) localStorage.removeItem(this.key);
        else localStorage.setItem(this.key, JSON.stringify({ text: this.box.text, passed: this.passed }));
        this.warning.textContent = "";
      } catch {
        this.warning.textContent = NOT_KEPT;
      }
    }

    // Follows another tab, so that a stale one never overwrites or hands in older work.
    follow() {
      const { text, passed } = this.recall();
      this.following = true;
      this.passed = passed;
      this.box.text = text;
      this.following = false;
      this.refresh();
    }

    refresh() {
      this.root.classList.toggle("ssl-touched", this.touched);
      this.verdict.classList.toggle("ssl-stale", this.judged !== undefined && this.judged !== this.box.text);
      this.paper.textContent = this.box.text;
      showProgress();
    }

    reset() {
      if (this.touched && !confirm(`Throw away your answer to Exercise ${this.number}, and start again?`)) return;
      this.passed = this.judged = undefined;
      this.box.text = this.stub;
      this.verdict.replaceChildren();
      this.output.replaceChildren();
      delete this.verdict.dataset.status;
      this.refresh();
    }

    upgrade(cm) {
      this.box.upgrade(cm, this.keys.id);
      this.keys.textContent = `${this.mode === "checked" ? "Shift+Enter checks. " : ""}Esc, then Tab, leaves the editor.`;
    }

    // There is one Python, so checks take turns.
    check() {
      if (this.busy) return;
      const code = this.box.text;
      this.setBusy(true);
      this.output.replaceChildren();
      this.wait("Checking");
      queue = queue.then(() => this.run(code)).then((verdict) => {
        if (verdict.status === "passed") this.passed = code;
        else if (this.passed === code) this.passed = undefined;
        this.tell(verdict, code);
        this.setBusy(false);
        this.keep();
        this.refresh();
      });
    }

    async run(code) {
      let data;
      try {
        data = await sectionData();
        python.report = (words, share) => this.wait(words, share);
        this.wait("Starting Python");
        await python.start(data.modules);
      } catch (error) {
        const detail = `Python could not start: ${error.message}. Check your connection and try again. `
          + "If it still fails, use a newer browser, or save your answers and open them in Jupyter.";
        return { status: "not checked", detail };
      }
      this.wait("Checking");
      const offer = setTimeout(() => (this.stopButton.hidden = false), 1000);
      const verdict = await python.check(data.tests[this.number], code, (text) => this.output.append(text));
      clearTimeout(offer);
      if (document.activeElement === this.stopButton) this.checkButton.focus();
      this.stopButton.hidden = true;
      return verdict;
    }

    setBusy(busy) {
      this.busy = busy;
      this.checkButton.setAttribute("aria-disabled", busy); // unlike `disabled`, this keeps the focus
    }

    wait(words, share) {
      const bar = Object.assign(make("progress"), share !== undefined && { value: share });
      bar.setAttribute("aria-label", words);
      this.judged = undefined;
      this.verdict.className = "ssl-verdict";
      this.verdict.dataset.status = "waiting";
      this.verdict.replaceChildren(bar, `${words}…`);
    }

    tell({ status, detail, error }, code) {
      const line = detail.match(/\(line (\d+)\)$/)?.[1];
      const quoted = [line && `Line ${line}: ${code.split("\n")[line - 1]?.trim()}`, error].filter(Boolean);
      this.judged = code;
      this.verdict.dataset.status = status;
      this.verdict.replaceChildren(
        make("strong", "", `${status[0].toUpperCase()}${status.slice(1)}.`), ` ${detail}`,
        ...quoted.map((text) => make("pre", "", text)),
        make("span", "ssl-since", "You have changed the code since this check."),
      );
    }
  }

  function showProgress() {
    const count = (some, word) => (some.length ? [`${some.filter((e) => e.done).length} of ${some.length} ${word}`] : []);
    const words = [
      ...count(exercises.filter((e) => e.mode === "checked"), "passed"),
      ...count(exercises.filter((e) => e.mode !== "checked"), "written"),
    ].join(", ");
    for (const panel of document.querySelectorAll(".ssl-progress")) {
      const links = exercises.map((e) => {
        const state = e.done ? (e.mode === "checked" ? "passed" : "written") : e.touched ? "started" : "not started";
        const link = Object.assign(make("a", "", e.number), { href: `#${e.root.closest("section").id}`, title: state });
        link.dataset.state = state;
        link.setAttribute("aria-label", `${e.number}: ${state}`);
        return link;
      });
      panel.replaceChildren(make("strong", "", words), ...links);
    }
  }

  async function save() {
    try {
      const { notebook, cells } = structuredClone(await sectionData());
      for (const { number, box } of exercises.filter((e) => e.touched)) {
        notebook.cells.find((cell) => cell.id === cells[number]).source = box.text;
      }
      const href = URL.createObjectURL(new Blob([JSON.stringify(notebook, null, 1)], { type: "application/x-ipynb+json" }));
      Object.assign(make("a"), { href, download: `${page.section}.ipynb` }).click();
      saved.textContent = `Look for ${page.section}.ipynb among your downloads.`;
    } catch (error) {
      saved.textContent = `Nothing was saved: ${error.message}. Check your connection and try again.`;
    }
  }

  const exercises = [...document.querySelectorAll(".ssl-exercise")].map((root) => new Exercise(root));
  const saved = make("span", "", "One notebook, to hand in or to open in Jupyter.");
  saved.setAttribute("role", "status");
  handIn.append(make("div", "ssl-progress"), make("div", "ssl-buttons", button("ssl-save", "Save my answers", save), saved));
  exercises.forEach((exercise) => exercise.refresh());

  window.addEventListener("storage", ({ key }) => exercises.find((e) => e.key === key)?.follow());
  window.addEventListener("beforeunload", (event) => {
    if (exercises.some((e) => e.warning.textContent)) event.preventDefault();
  });

  // The editor is fetched when the reader comes near. If it cannot be, the text areas still work.
  const near = new IntersectionObserver(async (entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    near.disconnect();
    await sslLoad(page.editor).catch(() => {});
    if (window.sslCodeMirror) for (const e of exercises) if (e.mode !== "written") e.upgrade(window.sslCodeMirror);
  }, { rootMargin: "1000px" });
  if (page.editor) exercises.forEach((exercise) => near.observe(exercise.root));
})();
