// Runs an attempt, and shows its results as they come.
import { get, getTexts, post, request } from "./api.js";
import { badge, byId, element, showPane } from "./dom.js";
import { showReport } from "./report.js";
import { TraceBar } from "./trace.js";

const POLL_MS = 150;

/** @param {number} milliseconds */
function pause(milliseconds) {
  return new Promise((done) => setTimeout(done, milliseconds));
}

/** @param {object[]} events @param {boolean} isRunning */
function showCases(events, isRunning) {
  const datasets = events.find(({ event }) => event === "start")?.datasets ?? [];
  const rows = datasets.map(({ name, label }) => {
    const result = events.find((each) => each.event === "case" && each.name === name);
    const verdict = result ?? { status: isRunning ? "waiting" : "not run", tone: "idle" };
    return element("li", {}, badge(verdict), element("b", {}, `#${name}`), label);
  });
  byId("cases").replaceChildren(...rows);
}

/** Sends "attempts" when their list has changed. */
export class Results extends EventTarget {
  #attempt = 0;
  #turn = 0; // whatever is shown next takes a new turn, and the earlier one gives way

  /** @param {import("./editor.js").Editor} editor */
  constructor(editor) {
    super();
    this.editor = editor;
    this.traceBar = new TraceBar(editor);
    byId("cancel").onclick = () => request("POST", "cancel");
    byId("ask").onsubmit = (submit) => {
      submit.preventDefault();
      this.#explain(byId("ask-dataset").value, byId("ask-element").value.trim());
    };
  }

  /** @param {string} dataset Empty for all. */
  async run(dataset) {
    const { attempt } = await post("run", { dataset });
    showPane("results");
    this.dispatchEvent(new Event("attempts"));
    if (await this.show(attempt)) this.editor.revealNotes();
    this.dispatchEvent(new Event("attempts"));
  }

  /** An attempt may have ended, or be running still. @param {number} attempt */
  async show(attempt) {
    this.#attempt = attempt;
    this.traceBar.close();
    this.editor.setNotes([], new Map());
    byId("report").hidden = byId("ask").hidden = true;
    const progress = await this.#follow("run", ({ events, is_running }) => {
      showCases(events, is_running);
      this.#say(`Attempt ${attempt}: ${events.length ? "running" : "compiling"}\u2026`);
    });
    if (!progress) return false;
    const { result, events } = progress;
    if (!result) {
      this.#say(`Attempt ${attempt} did not finish. Its code is kept.`);
      return false;
    }
    byId("cases").replaceChildren();
    this.#say(badge(result), ` Attempt ${attempt}: ${result.headline}.`);
    this.#offerDatasets(events);
    this.editor.setNotes(result.notes, await getTexts(attempt));
    await this.#showReport("run");
    return true;
  }

  /** Runs the shown attempt again, watching one value of its answer. */
  async #explain(dataset, position) {
    const attempt = this.#attempt;
    byId("ask-dataset").value = dataset;
    byId("ask-element").value = position;
    await post("origin", { attempt, dataset, element: position });
    const value = `value ${position} of dataset ${dataset}`;
    const progress = await this.#follow("origin", () => this.#say(`Following ${value}\u2026`));
    if (!progress) return;
    const back = element("button", { onclick: () => this.show(attempt) }, "Back to the result");
    this.#say(`Attempt ${attempt}: ${progress.result ? "" : "could not follow "}${value}. `, back);
    if (!progress.result) return;
    const page = await this.#showReport("origin");
    page.getElementById("origin")?.scrollIntoView();
    if (progress.result.trace) this.traceBar.open(progress.result.trace);
    else this.traceBar.close();
  }

  /** Waits for the end of a run. Gives null if something else is being shown by then. */
  async #follow(part, onProgress) {
    const turn = ++this.#turn;
    for (;;) {
      const progress = await get("progress", { attempt: this.#attempt, part });
      if (turn !== this.#turn) return null;
      onProgress(progress);
      byId("cancel").hidden = !progress.is_running;
      byId("complaint").textContent = progress.stderr;
      byId("complaint").hidden = !progress.stderr;
      if (!progress.is_running) {
        return { ...progress, result: progress.events.find(({ event }) => event === "result") };
      }
      await pause(POLL_MS);
    }
  }

  #offerDatasets(events) {
    const cases = events.filter(({ event }) => event === "case");
    const wrong = cases.filter(({ status }) => status === "wrong-answer");
    byId("ask-dataset").replaceChildren(...cases.map(({ name }) => new Option(name)));
    byId("ask-dataset").value = (wrong[0] ?? cases[0])?.name;
    byId("ask").firstElementChild.textContent = wrong.length ? "Click a wrong cell, or follow" : "Follow value";
    byId("ask").hidden = cases.length === 0;
  }

  async #showReport(part) {
    const response = await request("GET", "report", { attempt: this.#attempt, part });
    return showReport(await response.text(), {
      onPlace: (place) => this.editor.goTo(place),
      onElement: (dataset, position) => this.#explain(dataset, position),
    });
  }

  #say(...words) {
    byId("verdict").replaceChildren(...words);
  }
}
