// The editor: a tab for each file, and marks on the lines that a result speaks of.
import "./cuda_mode.js";
import { byId, element, showPane, withNames } from "./dom.js";

/**
 * @typedef {{file: string, line: number}} Place A line of the attempt that is shown, counted from 1.
 * @typedef {Place & {severity: string, kind: string, message?: string, cause?: string}} Note
 */

/** Where each unchanged line of `before` is in `after`, counted from 0. @returns {Map<number, number>} */
function matchLines(before, after) {
  const lines = new Map();
  let from = 0;
  let to = 0;
  for (const { added, removed, count } of Diff.diffLines(before, after)) {
    for (let i = 0; i < count && !added && !removed; i++) lines.set(from + i, to + i);
    if (!added) from += count;
    if (!removed) to += count;
  }
  return lines;
}

/** @param {Note} note @returns {string} */
function toneOf(note) {
  return note.severity === "error" ? "bad" : "warn";
}

/** @param {Note} note @returns {HTMLElement} */
function noteBox(note) {
  return element(
    "div",
    { className: `note ${toneOf(note)}` },
    element("p", {}, element("b", {}, `${note.severity}: ${note.kind} `), ...withNames(note.message)),
    element("p", { className: "quiet" }, ...withNames(note.cause ?? "")),
  );
}

export class Editor {
  #shown = null;
  #notes = [];
  #sources = new Map();
  #marks = [];
  #step = null;

  /** @param {import("./files.js").WorkFiles} files @param {string} firstName */
  constructor(files, firstName) {
    this.files = files;
    this.view = CodeMirror(byId("editor"), {
      lineNumbers: true,
      lineWrapping: true,
      indentUnit: 4,
      matchBrackets: true,
      screenReaderLabel: "Source code",
      extraKeys: {
        Tab: (view) => view.execCommand(view.somethingSelected() ? "indentMore" : "insertSoftTab"),
        "Shift-Tab": "indentLess",
        "Ctrl-/": "toggleComment",
        "Cmd-/": "toggleComment",
        Esc: () => byId("run").focus(), // Tab indents, so this is the way out
      },
    });
    files.addEventListener("change", () => this.#showState());
    files.addEventListener("replaced", () => this.#drawNotes());
    this.#shown = files.byName.get(firstName);
    this.#showState();
  }

  /** @param {Note[]} notes @param {Map<string, string>} sources The files as they were in that attempt. */
  setNotes(notes, sources) {
    this.#notes = notes;
    this.#sources = sources;
    this.#drawNotes();
  }

  /** Puts the cursor on the line, if it is still there. @param {Place} place */
  goTo(place) {
    const found = this.#find(place);
    if (found) this.#moveCursor(found.file, found.line);
  }

  /** Shows the line that a trace has come to, and leaves the focus alone. @param {Place|null} place */
  showStep(place) {
    this.#step?.doc.removeLineClass(this.#step.handle, "wrap", "current-step");
    this.#step = null;
    const found = place && this.#find(place);
    if (!found) return;
    const { doc } = found.file;
    this.#step = { doc, handle: doc.addLineClass(found.line, "wrap", "current-step") };
    this.#reveal(found.file, found.line);
  }

  goToNextNote() {
    const places = this.#marks
      .map(({ file, handle }) => ({ file, line: file.doc.getLineNumber(handle) }))
      .filter(({ line }) => line !== null)
      .sort((a, b) => a.file.name.localeCompare(b.file.name) || a.line - b.line);
    const isAhead = ({ file, line }) =>
      (file.name.localeCompare(this.#shown.name) || line - this.view.getCursor().line) > 0;
    const next = places.find(isAhead) ?? places[0];
    if (next) this.#moveCursor(next.file, next.line);
  }

  /** Scrolls to the first marked line. */
  revealNotes() {
    const [first] = this.#marks;
    if (first) this.#reveal(first.file, first.file.doc.getLineNumber(first.handle));
  }

  focus() {
    showPane("code");
    this.view.focus();
  }

  /** The user may have edited since the attempt, so its lines are looked up by their text. */
  #find(place) {
    const name = place.file?.replace(/^\.\//, "");
    const file = this.files.byName.get(name);
    if (!file || !this.#sources.has(name)) return null;
    const line = matchLines(this.#sources.get(name), file.doc.getValue()).get(place.line - 1);
    return line === undefined ? null : { file, line };
  }

  #moveCursor(file, line) {
    this.focus();
    this.#reveal(file, line);
    this.view.setCursor(line, Math.max(file.doc.getLine(line).search(/\S/), 0));
  }

  #reveal(file, line) {
    this.#shown = file;
    this.#showState();
    this.view.scrollIntoView({ line, ch: 0 }, this.view.getScrollInfo().clientHeight / 3);
  }

  #drawNotes() {
    for (const { file, handle, widget } of this.#marks) {
      file.doc.removeLineClass(handle, "background");
      file.doc.removeLineClass(handle, "gutter");
      widget?.clear();
    }
    this.#marks = [];
    for (const note of this.#notes) {
      const found = this.#find(note);
      if (!found) continue;
      const { file, line } = found;
      const handle = file.doc.addLineClass(line, "background", `marked ${toneOf(note)}`);
      file.doc.addLineClass(line, "gutter", `marked ${toneOf(note)}`);
      const widget = note.message && file.doc.addLineWidget(line, noteBox(note), { noHScroll: true });
      this.#marks.push({ file, handle, widget: widget || null });
    }
  }

  #showTabs() {
    const names = [...this.files.byName.keys()];
    const tabs = byId("files");
    // The buttons are kept where they can be, since one may have the focus.
    if (names.join("\n") !== [...tabs.children].map((tab) => tab.textContent).join("\n")) {
      const open = (name) => {
        this.#shown = this.files.byName.get(name);
        this.#showState();
        this.view.focus();
      };
      tabs.replaceChildren(...names.map((name) => element("button", { onclick: () => open(name) }, name)));
    }
    for (const tab of tabs.children) {
      tab.setAttribute("aria-current", String(tab.textContent === this.#shown?.name));
    }
  }

  #showState() {
    const all = [...this.files.byName.values()];
    if (!all.includes(this.#shown)) this.#shown = all[0];
    const file = this.#shown;
    if (file && this.view.getDoc() !== file.doc) this.view.swapDoc(file.doc);
    const locked = file ? file.lockedBecause : "This folder has no source file";
    this.view.setOption("readOnly", Boolean(locked));
    byId("saved").textContent = locked || (all.some((each) => each.isDirty) ? "Not saved yet" : "Saved");
    this.#showTabs();
  }
}
