// Opens the course's list or one assignment, and tells the user whatever goes wrong.
import { pageAddress, work } from "./api.js";
import { openCourse } from "./course.js";
import { byId } from "./dom.js";
import { openWork } from "./work.js";

const OUT_OF_REACH =
  "wb serve does not answer. What you type is kept in this browser. " +
  "Start it again, and open the address that it prints.";

const trouble = byId("trouble");
addEventListener("unhandledrejection", ({ reason }) => {
  trouble.textContent = reason.isOutOfReach ? OUT_OF_REACH : reason.message;
  trouble.hidden = false;
});
// A dropped SSH tunnel may come back. Any other message stays until it is clicked, or the next run.
addEventListener("server-answers", () => {
  if (trouble.textContent === OUT_OF_REACH) trouble.hidden = true;
});
for (const dismisser of [trouble, byId("run")]) {
  dismisser.addEventListener("click", () => (trouble.hidden = true));
}

byId("home").href = pageAddress(null);
if (work) openWork();
else openCourse();
