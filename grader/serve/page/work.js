// One assignment: puts the handout, the editor, the results and the attempts together.
import { get } from "./api.js";
import { Attempts } from "./attempts.js";
import { byId, isWide, showPane } from "./dom.js";
import { Editor } from "./editor.js";
import { WorkFiles } from "./files.js";
import { Results } from "./results.js";

const LOOK_AT_DISK_MS = 1000;

/** @param {{handout?: string, handout_problem?: string}} described */
function showHandout({ handout, handout_problem }) {
  const pane = byId("handout");
  pane.textContent = handout_problem ?? "";
  if (handout) pane.innerHTML = handout; // the server made it from Markdown, with any HTML as text
  for (const link of pane.querySelectorAll("a")) {
    const leadsToSite = /^(https?|mailto):/i.test(link.getAttribute("href"));
    if (leadsToSite) Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
    else link.replaceWith(...link.childNodes);
  }
}

/** @param {WorkFiles} files @param {Attempts} attempts */
function offerChoiceOnConflict(files, attempts) {
  files.addEventListener("change", () => {
    const file = files.conflicted;
    byId("conflict").hidden = !file;
    if (!file) return;
    byId("conflict").firstElementChild.textContent =
      `${file.name} was changed elsewhere while you edited it here. ` +
      "The one that you do not choose is kept under Attempts.";
    byId("use-disk").onclick = () => files.useDisk(file).then(() => attempts.refresh());
    byId("use-mine").onclick = () => files.useMine(file).then(() => attempts.refresh());
  });
}

/** @param {Object<string, () => any>} actions By names such as "Ctrl+Enter" and "Alt+Digit1". */
function bindKeys(actions) {
  addEventListener("keydown", (key) => {
    const name = `${key.ctrlKey || key.metaKey ? "Ctrl+" : ""}${key.altKey ? "Alt+" : ""}${key.code}`;
    // On a Mac, Alt with a digit types a character such as # or [.
    const typesSymbol = key.altKey && /^[!-/:-~]$/.test(key.key);
    if (!actions[name] || typesSymbol) return;
    key.preventDefault();
    actions[name]();
  });
}

export async function openWork() {
  const described = await get("work");
  document.title = `${described.title} - wb`;
  byId("title").textContent = described.title;
  showHandout(described);
  const files = new WorkFiles(described.folder);
  await files.synchronise();
  byId("work").hidden = byId("controls").hidden = false;

  const editor = new Editor(files, described.first_file);
  const results = new Results(editor);
  const attempts = new Attempts(files, results);
  offerChoiceOnConflict(files, attempts);
  files.dispatchEvent(new Event("change"));
  setInterval(() => files.synchronise(), LOOK_AT_DISK_MS);

  const run = async () => {
    await files.synchronise();
    if (files.conflicted) editor.focus();
    else await results.run(byId("dataset").value);
  };
  const goToPane = (name) => {
    if (name === "code") return editor.focus();
    showPane(name);
    byId("panes").querySelector("[aria-current=true]").focus();
  };
  byId("run").onclick = run;
  for (const button of byId("panes").children) button.onclick = () => showPane(button.dataset.pane);
  matchMedia("(min-width: 901px)").onchange = () => {
    if (isWide() && byId("work").dataset.pane === "code") showPane("handout");
  };
  bindKeys({
    "Ctrl+Enter": run,
    "Ctrl+NumpadEnter": run,
    "Ctrl+KeyS": () => files.synchronise(),
    F8: () => editor.goToNextNote(),
    "Alt+Digit1": () => goToPane("handout"),
    "Alt+Digit2": () => goToPane("code"),
    "Alt+Digit3": () => goToPane("results"),
    "Alt+Digit4": () => goToPane("attempts"),
  });
  showPane("handout");

  const latest = (await attempts.refresh()).find((attempt) => attempt.is_run);
  if (latest) results.show(latest.number).then(() => attempts.refresh());
  for (const { name, label } of await get("datasets")) {
    byId("dataset").append(new Option(`Dataset ${name}${label ? `: ${label}` : ""}`, name));
  }
}
