// @ts-check
// The question of how many classes a document has. Its answer is saved as rules.

import { button, counted, h, select } from "./dom.js";

/** @type {[Protocol.Task, string, string][]} Each answer, with an example. */
const ANSWERS = [
  ["one", "Exactly one", "Every document belongs in just one of them, like an article in a section of a newspaper."],
  ["one-or-none", "One, or none", "Many documents may belong in none of them."],
  ["any", "Any number, or none", "They are like tags: each is judged by itself."],
];

/** @param {Store} store @param {Protocol.Task} task */
const answer = (store, task) => store.act({ type: "SetTask", task });

/** @param {Store} store */
export const isUnanswered = ({ view }) => view.classes.length > 1 && !view.task.stated && !view.is_relational;

/** @param {Store} store */
export function taskQuestion(store) {
  return h(
    "div.empty",
    h("h2", "How many of these classes can a document be in?"),
    ANSWERS.map(([task, label, example]) =>
      h(
        "p.answer",
        button(label, () => answer(store, task), { key: task }),
        h("span", example),
      ),
    ),
    h("p", "You can change the answer later, below the classes."),
  );
}

// Below the classes.
/** @param {Store} store */
export function taskControl(store) {
  const { stated, outside } = store.view.task;
  if (store.view.classes.length < 2) return null;
  /** @type {Choice<Protocol.Task | "">[]} */
  const choices = ANSWERS.map(([task, label]) => [task, label]);
  if (!stated) choices.unshift(["", "Not said yet"]);
  return h(
    "div.add.task",
    h(
      "label.field",
      h("span", { class: { warn: isUnanswered(store) } }, "Classes per document"),
      select("Classes per document", choices, stated ?? "", (task) => task && answer(store, task)),
    ),
    outside > 0 &&
      h(
        "div.warn",
        `⚠ You gave ${counted(outside, "document")} ${stated === "one" ? "no class or several" : "several classes"}, which this answer forbids the model.`,
      ),
  );
}
