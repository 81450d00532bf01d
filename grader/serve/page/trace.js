// Steps through one thread's trace, under the source.
import { byId, element, withNames } from "./dom.js";

/**
 * @typedef {{file: string, line: number, number: number, source?: string, text: string, note: string,
 *            is_fault: boolean}} Step
 */

export class TraceBar {
  /** @type {Step[]} */
  #steps = [];

  /** @param {import("./editor.js").Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const slider = byId("step");
    slider.oninput = () => this.#show(slider.valueAsNumber);
    byId("step-back").onclick = () => this.#show(slider.valueAsNumber - 1);
    byId("step-on").onclick = () => this.#show(slider.valueAsNumber + 1);
    byId("trace-close").onclick = () => this.close();
  }

  /** @param {{thread: string, steps: Step[]}} trace */
  open({ thread, steps }) {
    this.#steps = steps;
    byId("trace").hidden = false;
    byId("trace-thread").replaceChildren(...withNames(thread));
    byId("step").max = steps.length - 1;
    this.editor.view.refresh();
    this.#show(0);
    byId("step").focus(); // the arrow keys now step
  }

  close() {
    byId("trace").hidden = true;
    this.editor.showStep(null);
    this.editor.view.refresh();
  }

  /** @param {number} index */
  #show(index) {
    const step = this.#steps[index];
    if (!step) return;
    byId("step").value = index;
    const words = byId("step-words");
    words.className = step.is_fault ? "fault" : "";
    words.replaceChildren(
      element("span", { className: "quiet" }, `Step ${step.number} of ${this.#steps.at(-1).number}`),
      element("span", { className: "quiet" }, step.line ? `, line ${step.line}: ` : ": "),
      ...withNames(step.text),
      element("small", {}, step.note),
    );
    this.editor.showStep(step);
  }
}
