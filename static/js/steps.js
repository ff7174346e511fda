// Gathers a turn's steps into one line under its question. A turn may come in several streams, or all at once.

import { copyOf } from "./chat_parts.js";

const MOST_NAMED = 2;

const hasFailed = (step) => step.matches(".step-failed");

export function foldSteps(log) {
  for (const step of log.querySelectorAll(":scope > .step")) {
    const fold = foldFor(step);
    fold.lastElementChild.append(step);
    for (const id of step.dataset.folds.split(" ").filter(Boolean)) {
      const lookup = fold.querySelector(`[data-call="${CSS.escape(id)}"]`);
      const card = log.querySelector(`#result-${CSS.escape(id)}`);
      if (lookup && card) lookup.append(card);
    }
    fold.querySelector("summary span").textContent = summary([...fold.lastElementChild.children]);
  }
}

function foldFor(step) {
  for (let above = step; above && !above.matches("[data-turn]"); above = above.previousElementSibling) {
    if (above.matches(".steps")) return above;
  }
  step.before(copyOf("steps"));
  return step.previousElementSibling;
}

// A failure is left out only where a later call of the same tool put it right.
function summary(all) {
  const isPutRight = (step, at) => all.slice(at + 1).some((later) => later.dataset.tool === step.dataset.tool && !hasFailed(later));
  const steps = all.filter((step, at) => !(hasFailed(step) && isPutRight(step, at)));
  const named = steps.slice(0, steps.length > MOST_NAMED + 1 ? MOST_NAMED : undefined);
  const rest = steps.slice(named.length);
  const words = [...new Set(named.map((step) => step.querySelector("strong").textContent))];
  const failed = rest.filter(hasFailed).length;
  const line = words.map((each, index) => (index ? each[0].toLowerCase() + each.slice(1) : each)).join(", ");
  return line + (rest.length ? ` and ${rest.length} more steps` : "") + (failed ? `, of which ${failed} failed` : "");
}
