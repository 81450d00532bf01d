// The past attempts: their list, what changed between two, and going back to one.
import { get, getTexts, post } from "./api.js";
import { badge, byId, element, showPane } from "./dom.js";

const LINE_CLASSES = { "+": "good", "-": "bad" };

/** @param {string} name @param {string} before @param {string} after @returns {HTMLElement[]} */
function describeChanges(name, before, after) {
  return Diff.structuredPatch(name, name, before, after, "", "", { context: 3 }).hunks.map((hunk) =>
    element(
      "div",
      { className: "card hunk" },
      element("h3", {}, `${name}, from line ${hunk.newStart}`),
      ...hunk.lines.map((line) => element("code", { className: LINE_CLASSES[line[0]] ?? "" }, line)),
    ),
  );
}

/** @param {number} seconds since 1970 @returns {string} */
function describeTime(seconds) {
  const time = new Date(1000 * seconds);
  const isToday = time.toDateString() === new Date().toDateString();
  return time.toLocaleString([], { ...(isToday ? {} : { month: "short", day: "numeric" }), hour: "numeric", minute: "2-digit" });
}

/** @param {object} attempt @returns {(Node|string)[]} */
function describeResult({ is_run, dataset, result }) {
  const verdict = result ?? { status: is_run ? "unfinished" : "kept", tone: "idle" };
  return [badge(verdict), element("small", {}, dataset ? `#${dataset}` : "")];
}

export class Attempts {
  /** @param {import("./files.js").WorkFiles} files @param {import("./results.js").Results} results */
  constructor(files, results) {
    this.files = files;
    this.results = results;
    results.addEventListener("attempts", () => this.refresh());
    byId("compare-from").onchange = byId("compare-to").onchange = () => this.#showChanges();
  }

  /** @returns {Promise<object[]>} The attempts, the newest first. */
  async refresh() {
    const attempts = (await get("attempts")).reverse();
    byId("attempt-table").tBodies[0].replaceChildren(...attempts.map((attempt) => this.#row(attempt)));
    byId("about-estimate").textContent = attempts.find(({ result }) => result?.estimate)?.result.estimate.about ?? "";
    byId("attempt-table").hidden = attempts.length === 0;
    for (const choice of [byId("compare-from"), byId("compare-to")]) {
      const chosen = choice.value;
      const options = attempts.map(({ number }) => new Option(`attempt ${number}`, number));
      choice.replaceChildren(new Option("the files now", ""), ...options);
      choice.value = chosen;
    }
    return attempts;
  }

  #row(attempt) {
    const { number, result } = attempt;
    const button = (text, onclick) =>
      element("button", { onclick, ariaLabel: `${text} attempt ${number}` }, text);
    const view = () => {
      showPane("results");
      return this.results.show(number);
    };
    const score = result?.score === undefined ? "" : `${result.score}`;
    return element(
      "tr",
      {},
      element("td", {}, element("b", {}, `${number}`)),
      element("td", { className: "time" }, describeTime(attempt.time)),
      element("td", {}, ...describeResult(attempt)),
      element("td", { className: "number" }, score),
      element("td", { className: "number", title: result?.estimate?.about ?? "" }, result?.estimate?.text ?? ""),
      element(
        "td",
        { className: "actions" },
        attempt.is_run ? button("View", view) : "",
        button("Compare", () => this.#compare(number)),
        button("Restore", () => this.#restore(number)),
      ),
    );
  }

  async #compare(number) {
    byId("compare-from").value = number;
    byId("compare-to").value = "";
    await this.#showChanges();
    byId("comparison").focus();
  }

  async #showChanges() {
    await this.files.synchronise();
    const before = await getTexts(byId("compare-from").value);
    const after = await getTexts(byId("compare-to").value);
    const changes = [...new Set([...before.keys(), ...after.keys()])].flatMap((name) =>
      describeChanges(name, before.get(name) ?? "", after.get(name) ?? ""),
    );
    byId("changes").replaceChildren(...(changes.length ? changes : ["The code is the same."]));
    byId("comparison").hidden = false;
  }

  // The server first keeps the present work as an attempt, so there is nothing to confirm.
  async #restore(number) {
    await this.files.synchronise();
    if (this.files.conflicted) return showPane("code");
    await post("restore", { attempt: number });
    await this.files.synchronise();
    byId("comparison").hidden = true;
    const restored = (await this.refresh()).find((attempt) => attempt.number === number);
    showPane("code");
    if (restored.is_run) await this.results.show(number);
  }
}
