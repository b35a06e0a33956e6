import { add } from "./nodes.js";

/**
 * Makes a list item's first paragraph a task. Returns the element for the task's text.
 * @type {(paragraph: Element, done: boolean) => Element}
 */
export function addTaskBox(paragraph, done) {
  paragraph.parentElement?.classList.add("task");
  const label = add(paragraph, "label");
  Object.assign(add(label, "input"), { type: "checkbox", disabled: true, defaultChecked: done });
  label.append(" ");
  return add(label, "span");
}
