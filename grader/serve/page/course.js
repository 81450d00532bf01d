// The course's list, with the student's progress.
import { get, pageAddress, post } from "./api.js";
import { badge, byId, element } from "./dom.js";

/** @param {object} row @returns {string} */
function describeAttempts({ work, attempts }) {
  if (!work) return "";
  return attempts ? `${attempts} attempt${attempts === 1 ? "" : "s"}` : "started";
}

/** @param {object} row @returns {HTMLElement} */
function assignmentLink(row) {
  const { name, title, work, best } = row;
  const link = element(
    "a",
    { className: `assignment ${best?.tone ?? "idle"}`, href: pageAddress(work ?? name) },
    element("span", {}, element("b", {}, title), element("code", {}, work && work !== "." ? work : name)),
    element("small", {}, describeAttempts(row)),
    best ? badge({ tone: best.tone, status: `${best.score} of ${best.max_score}` }) : "",
  );
  link.onclick = async (click) => {
    if (work) return;
    click.preventDefault();
    location.href = pageAddress((await post("start", { assignment: name })).work);
  };
  return link;
}

/** @param {object[]} assignments @returns {HTMLElement[]} */
function listByPart(assignments) {
  const sections = [];
  assignments.forEach((row, i) => {
    if (i === 0 || row.part !== assignments[i - 1].part) {
      sections.push(element("h2", {}, row.part ?? "Assignments"), element("div", { className: "card" }));
    }
    sections.at(-1).append(assignmentLink(row));
  });
  return sections;
}

export async function openCourse() {
  const { folder, assignments, problems } = await get("course");
  if (assignments[0]?.work === ".") return location.replace(pageAddress("."));
  const passed = assignments.filter(({ best }) => best?.status === "passed").length;
  const bar = element("b");
  bar.style.width = `${(100 * passed) / Math.max(assignments.length, 1)}%`;
  byId("title").textContent = "Learn CUDA";
  byId("course").replaceChildren(
    element("p", {}, `${passed} of ${assignments.length} passed. Your work is in `, element("code", {}, folder), "."),
    element("div", { className: "track good" }, bar),
    ...problems.map(({ message }) => element("p", { className: "note warn" }, message)),
    ...listByPart(assignments),
  );
  byId("course").hidden = false;
}
