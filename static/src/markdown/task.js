import { add } from "./nodes.js";

const TASK_BOX = /^\[([ xX])\][ \t]+(?=[^ \t])/;

/**
 * Makes a new paragraph a task, if it begins a list item with a box. Returns the rest of its text, and where that goes.
 * @type {(paragraph: Element, content: string) => { label: Element, text: string } | undefined}
 */
export function addTaskBox(paragraph, content) {
  const [box, mark] = content.match(TASK_BOX) ?? [];
  if (!box || !paragraph.matches("li > :first-child")) return undefined;
  paragraph.parentElement?.classList.add("task");
  const label = add(paragraph, "label");
  Object.assign(add(label, "input"), { type: "checkbox", disabled: true, defaultChecked: mark !== " " });
  label.append(" ");
  return { label: add(label, "span"), text: content.slice(box.length) };
}
