// The page that `wb test --html` wrote, in a frame where no script of its own can run.
import { byId } from "./dom.js";

const FRAME_STYLE = `
  main { padding: 4px 14px 14px; }
  .verdict { flex-direction: row; gap: 18px; padding: 14px 18px; text-align: left; }
  .verdict h1, .verdict .quiet { display: none; } /* the page round the frame says these */
  .ring { width: 92px; height: 92px; padding: 8px; }
  .ring b { font-size: 20px; }
  [data-rows] { cursor: crosshair; }
  td.wrong, .mismatch { cursor: pointer; }
  td.wrong:hover, .mismatch:hover { background: var(--rule); }
  .plot svg, .followed { pointer-events: none; }`;

/** The cell of a map that was clicked, as `--element` takes it. @param {MouseEvent} click */
function elementOnMap(click) {
  const map = click.target;
  const box = map.getBoundingClientRect();
  const cell = (share, count) => Math.min(Math.max(Math.floor(share * count), 0), count - 1);
  const row = cell((click.clientY - box.top) / box.height, Number(map.dataset.rows));
  const column = cell((click.clientX - box.left) / box.width, Number(map.dataset.columns));
  return "wrapped" in map.dataset ? `${row * map.dataset.columns + column}` : `${row},${column}`;
}

/** @param {Event} event @returns {string|undefined} */
function elementChosen(event) {
  if (event.target.matches("[data-rows]")) return elementOnMap(event);
  if (event.target.matches("td.wrong")) return event.target.dataset.index;
  return event.target.closest(".mismatch")?.cells[0].textContent.match(/\d+/g).join(",");
}

/**
 * @param {string} html
 * @param {{onPlace: (place: import("./editor.js").Place) => void,
 *          onElement: (dataset: string, element: string) => void}} actions
 * @returns {Promise<Document>}
 */
export async function showReport(html, { onPlace, onElement }) {
  const frame = byId("report");
  await new Promise((loaded) => {
    frame.onload = loaded;
    frame.srcdoc = html;
    frame.hidden = false;
  });
  const page = frame.contentDocument;
  page.head.append(Object.assign(page.createElement("style"), { textContent: FRAME_STYLE }));
  for (const value of page.querySelectorAll("td.wrong, .mismatch")) value.tabIndex = 0;

  const choose = (event) => {
    const element = elementChosen(event);
    if (element) onElement(event.target.closest("[data-case]").dataset.case, element);
  };
  page.addEventListener("click", (click) => {
    const link = click.target.closest("a");
    if (!link) return choose(click);
    click.preventDefault();
    if (link.dataset.line) onPlace({ file: link.dataset.file, line: Number(link.dataset.line) });
    else page.getElementById(link.hash.slice(1))?.scrollIntoView();
  });
  page.addEventListener("keydown", (key) => {
    if (key.key === "Enter" && !key.ctrlKey && !key.metaKey) choose(key);
    // The page's shortcuts work in here too.
    else if (!dispatchEvent(new KeyboardEvent("keydown", key))) key.preventDefault();
  });
  return page;
}
