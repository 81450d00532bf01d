// Keeps the editor's documents and the files on disk in step, and loses an edit to neither.
//
// Each keystroke goes into the browser's storage as a draft, and to the disk a moment later. A save
// names the version that it edited. If the disk has another, the user chooses, and the side that
// loses is kept as an attempt.
import { get, getFile, post, request } from "./api.js";

const SAVE_AFTER_MS = 250;
const CHANGED_MEANWHILE = 412;
const NOT_FOUND = 404;
const NO_FILE = '"none"'; // the version of a file that does not exist

export class WorkFile {
  isDirty = false;
  hasConflict = false;

  /** @param {string} folder @param {string} name @param {boolean} isProvided */
  constructor(folder, name, isProvided) {
    this.name = name;
    this.isProvided = isProvided;
    this.draftKey = `wb draft ${folder}/${name}`;
    this.doc = new CodeMirror.Doc("", name.endsWith(".md") ? "null" : "text/x-cuda");
  }

  /** Why it cannot be edited, or "". @returns {string} */
  get lockedBecause() {
    if (this.isProvided) return "Provided: read only";
    return this.onDisk.isUtf8 ? "" : "Read only: save it as UTF-8 to edit it here";
  }

  /** @returns {string} */
  get textToSave() {
    return this.onDisk.byteOrderMark + this.doc.getValue(this.onDisk.lineEnd);
  }

  /** @param {import("./api.js").FileText} onDisk */
  adopt(onDisk) {
    this.onDisk = onDisk;
    this.version = onDisk.version;
    if (this.doc.getValue() !== onDisk.text) {
      const cursor = this.doc.getCursor();
      this.doc.setValue(onDisk.text);
      this.doc.setCursor(cursor);
    }
    this.isDirty = this.hasConflict = false;
  }

  storeDraft() {
    localStorage.setItem(this.draftKey, JSON.stringify({ version: this.version, text: this.doc.getValue() }));
  }

  dropDraft() {
    localStorage.removeItem(this.draftKey);
  }

  /** Takes up what a closed tab or a stopped server left unsaved. */
  recoverDraft() {
    const draft = JSON.parse(localStorage.getItem(this.draftKey));
    if (!draft || draft.text === this.doc.getValue()) return this.dropDraft();
    this.doc.setValue(draft.text);
    this.version = draft.version;
    this.isDirty = true;
  }

  async save() {
    const body = this.textToSave;
    try {
      const headers = { "If-Match": this.version };
      const response = await request("PUT", "file", { name: this.name }, { body, headers });
      this.version = response.headers.get("ETag");
    } catch (error) {
      if (error.status !== CHANGED_MEANWHILE) throw error;
      this.hasConflict = true;
      return;
    }
    this.isDirty = body !== this.textToSave;
    if (this.isDirty) this.storeDraft();
    else this.dropDraft();
  }
}

/** Sends "change" when there is something new to show, and "replaced" when the disk's text came in. */
export class WorkFiles extends EventTarget {
  /** @type {Map<string, WorkFile>} */
  byName = new Map();
  #queue = Promise.resolve();
  #timer = 0;

  /** @param {string} folder */
  constructor(folder) {
    super();
    this.folder = folder;
  }

  /** @returns {WorkFile|undefined} */
  get conflicted() {
    return [...this.byName.values()].find((file) => file.hasConflict);
  }

  /** Saves what was edited here, and reads what was edited elsewhere. */
  synchronise() {
    return this.#inTurn(async () => {
      await this.#readChanges();
      for (const file of this.byName.values()) {
        if (file.isDirty && !file.hasConflict) await file.save();
      }
      dispatchEvent(new Event("server-answers"));
    });
  }

  /** @param {WorkFile} file */
  useDisk(file) {
    return this.#inTurn(async () => {
      await post("keep", { name: file.name }, file.textToSave);
      file.dropDraft();
      file.isDirty = file.hasConflict = false;
      await this.#readChanges();
    });
  }

  /** @param {WorkFile} file */
  useMine(file) {
    return this.#inTurn(async () => {
      const { attempt } = await post("keep");
      // Only the very version that was just kept may be replaced.
      file.version = await getFile(file.name, attempt).then(
        (kept) => kept.version,
        (error) => (error.status === NOT_FOUND ? NO_FILE : Promise.reject(error)),
      );
      file.hasConflict = false;
      await file.save();
    });
  }

  /** One exchange with the server at a time, so that none sees another's half-done work. */
  async #inTurn(task) {
    const done = this.#queue.then(task).finally(() => this.dispatchEvent(new Event("change")));
    this.#queue = done.catch(() => {});
    await done;
  }

  async #readChanges() {
    const listed = await get("files");
    for (const { name, version, is_provided } of listed) {
      const file = this.byName.get(name);
      if (!file) await this.#open(name, is_provided);
      else if (file.version !== version && !file.isDirty) await this.#reread(file);
    }
    for (const [name, file] of this.byName) {
      if (!file.isDirty && !listed.some((each) => each.name === name)) this.byName.delete(name);
    }
  }

  async #open(name, isProvided) {
    const file = new WorkFile(this.folder, name, isProvided);
    file.adopt(await getFile(name));
    file.doc.clearHistory();
    file.recoverDraft();
    file.doc.on("change", (doc, change) => {
      if (change.origin !== "setValue") this.#edited(file);
    });
    this.byName.set(name, file);
  }

  async #reread(file) {
    const onDisk = await getFile(file.name);
    if (file.isDirty) return; // the user typed while it came
    file.adopt(onDisk);
    this.dispatchEvent(new Event("replaced"));
  }

  #edited(file) {
    file.isDirty = true;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.synchronise(), SAVE_AFTER_MS);
    this.dispatchEvent(new Event("change"));
    file.storeDraft();
  }
}
