// The box for one answer: a plain text area, which becomes a code editor once that has loaded.
"use strict";

class SslEditorBox {
  #view = null;

  constructor({ label, text, isCode, onChange, onRun }) {
    Object.assign(this, { label, onChange, onRun });
    this.element = Object.assign(document.createElement("div"), { className: "ssl-editor" });
    this.area = Object.assign(document.createElement("textarea"), { value: text, spellcheck: !isCode });
    this.area.setAttribute("aria-label", label);
    if (isCode) for (const help of ["autocapitalize", "autocorrect"]) this.area.setAttribute(help, "off");
    else this.area.placeholder = "Write your answer here. It is not checked: a person marks it.";
    this.area.addEventListener("input", () => (this.#fit(), onChange()));
    this.element.append(this.area);
    this.#fit();
    // The book's shortcuts, such as "/" for search, must not fire while the reader types.
    this.element.addEventListener("keydown", (event) => event.stopPropagation());
  }

  get text() {
    return this.#view ? this.#view.state.doc.toString() : this.area.value;
  }

  // In the editor this is an edit like any other, so it can be undone.
  set text(insert) {
    if (insert === this.text) return;
    if (this.#view) return this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert } });
    this.area.value = insert;
    this.#fit();
    this.onChange();
  }

  #fit() {
    this.area.rows = Math.max(4, this.area.value.split("\n").length);
  }

  upgrade(cm, describedBy) {
    const hadFocus = document.activeElement === this.area;
    const run = () => (this.onRun?.(), Boolean(this.onRun));
    this.#view = new cm.EditorView({
      doc: this.area.value,
      selection: hadFocus ? { anchor: this.area.selectionStart, head: this.area.selectionEnd } : undefined,
      extensions: [
        cm.lineNumbers(), cm.history(), cm.bracketMatching(), cm.indentOnInput(), cm.indentUnit.of("    "),
        cm.pythonLanguage, cm.syntaxHighlighting(cm.classHighlighter), cm.EditorView.lineWrapping,
        // CodeMirror lets Tab move the focus on when Escape was pressed just before.
        cm.keymap.of([
          { key: "Mod-Enter", run }, { key: "Shift-Enter", run },
          ...cm.defaultKeymap, ...cm.historyKeymap, cm.indentWithTab,
        ]),
        cm.EditorView.contentAttributes.of({ "aria-label": this.label, "aria-describedby": describedBy, tabindex: "0" }),
        cm.EditorView.updateListener.of((update) => update.docChanged && this.onChange()),
      ],
    });
    this.area.replaceWith(this.#view.dom);
    if (hadFocus) this.#view.focus();
  }
}
