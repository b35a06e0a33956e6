/** The fields that a JSON Schema describes, as a tree: values, groups, lists of groups, and unions of models. */

import { inWords } from "../../panel/calls/in-words.js";
import { button, h } from "../../panel/dom.js";
import { translator } from "../../panel/strings.js";
import { controlFor, select } from "./controls.js";
import { focusWithin, labelled, problemLine } from "./labelled.js";
import { isGroup, isSecret, propertiesOf, shapeOf } from "./schema.js";
import { ENGLISH } from "./strings.js";
import { problemWith } from "./values.js";

/** @import { Control, Form } from "./controls.js" */
/** @import { Property, Shape } from "./schema.js" */
/** @import { Problem } from "./values.js" */

/**
 * @typedef {object} Field
 * @property {HTMLElement} element
 * @property {() => any} read An empty field gives `undefined`.
 * @property {() => boolean} isFilled Whether the visitor has put anything in it.
 * @property {() => boolean} hasValue Whether it shows anything, be it only a default.
 * @property {(inUse: boolean) => void} check Shows its problems. In a group that is not in use, it has none.
 * @property {(path: string) => ((text: string) => void) | undefined} problemAt Shows a problem at the field nearest to
 *   a dotted path within this one.
 * @property {Control["save"]} save
 * @property {Control["restore"]} restore
 */

/** @typedef {Omit<Property, "name">} Slot */
/** @typedef {Form & { within: unknown[] }} Place `within` has the `properties` of each group around a field. */

/** Deeper groups are drawn only when the visitor adds them, which bounds what a schema can make the page draw. */
const MAX_OPEN_DEPTH = 4;
const MAX_OPEN_ITEMS = 20;

const t = translator(ENGLISH);

/** @param {Problem | undefined} problem */
const say = (problem) => (problem ? t(problem.key, problem.values) : "");

/** @param {Slot} slot To JSON Schema, a required value may still be null. */
const isMandatory = ({ required, shape }) => required && !shape.nullable;

/** @type {(path: string, members: [name: string, field: Field][]) => ReturnType<Field["problemAt"]>} */
function problemAmong(path, members) {
  const member = members.find(([name]) => path === name) ?? members.find(([name]) => path.startsWith(`${name}.`));
  return member?.[1].problemAt(path.slice(member[0].length + 1));
}

/** @type {(slot: Slot, place: Place) => Field} */
function fieldFor(slot, place) {
  const { shape } = slot;
  if (isGroup(shape) || shape.variants)
    return isOpen(shape, place) ? modelField(slot, place) : foldedField(slot, place);
  const item = shape.type === "array" && shapeOf(shape.items, place.root);
  return item && (isGroup(item) || item.variants) ? listField(slot, item, place) : valueField(slot, place);
}

/** @type {(shape: Shape, place: Place) => boolean} A model that holds itself would otherwise never end. */
const isOpen = (shape, { within }) => within.length < MAX_OPEN_DEPTH && !within.includes(shape.properties ?? shape);

/** @type {(slot: Slot, place: Place) => Field} */
const modelField = (slot, place) => (slot.shape.variants ? unionField(slot, place) : groupField(slot, place));

/** @type {(slot: Slot, place: Place, control?: Control) => Field} */
function valueField(slot, place, control = controlFor(slot.shape, place)) {
  const { label, shape } = slot;
  const required = isMandatory(slot) && (shape.type !== "boolean" || shape.const === true);
  const hint = [shape.description, control.hint].filter(Boolean).join(" ");
  const { element, showProblem } = labelled(control.element, { label, required, hint });
  // A constant, such as the tag of a union's model, leaves nothing to decide. A box that must be ticked does.
  element.hidden = shape.const != null && shape.type !== "boolean";
  const untouched = JSON.stringify(control.read());

  function problem() {
    const { value, problem } = control.read();
    if (problem) return say(problem);
    if (value === undefined) return required ? t("required") : "";
    return say(problemWith(value, shape, place.language));
  }
  // A complaint goes as soon as it is answered, but none comes while the visitor is still typing.
  element.oninput = () => control.element.hasAttribute("aria-invalid") && showProblem(problem());
  return {
    ...control,
    // A secret is never written to storage.
    ...(isSecret(shape, place.root) && !shape.variants && { save: () => null, restore() {} }),
    element,
    read: () => control.read().value,
    isFilled: () => ![untouched, "{}"].includes(JSON.stringify(control.read())),
    hasValue: () => !element.hidden && (control.read().value ?? false) !== false,
    check: (inUse) => showProblem(inUse ? problem() : ""),
    problemAt: () => (element.hidden ? undefined : showProblem),
  };
}

/** @type {(slot: Slot, place: Place) => Field} */
export function groupField(slot, place) {
  const { label, shape } = slot;
  const inside = { ...place, within: [...place.within, shape.properties ?? shape] };
  const members = propertiesOf(shape, place.root).map((property) => {
    const given = shape.default?.[property.name];
    if (given !== undefined) property.shape.default = given;
    return { ...property, field: fieldFor(property, inside) };
  });
  const isFilled = () => members.some(({ field }) => field.isFilled());
  // What a group shows from the start is sent too, unless null is its way to say "none" and it is untouched.
  const hasValue = () => members.some(({ field }) => field.hasValue());
  const hasDefaults = (!shape.nullable || shape.default != null) && hasValue();
  const isInUse = () => isMandatory(slot) || isFilled() || (hasDefaults && hasValue());

  function read() {
    const entries = members.map((member) => [member.name, member.field.read() ?? emptyValueOf(member)]);
    if (!shape.properties) return entries.map(([, value]) => value);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  const legend = label && h("legend", "", {}, label);
  const element = h("fieldset", "field group", {}, legend, ...members.map(({ field }) => field.element));
  const { line, showProblem } = problemLine(element);
  element.append(line);
  element.oninput = () => showProblem("");
  /** @type {[string, Field][]} */
  const named = members.map(({ name, field }) => [name, field]);
  return {
    element,
    read: () => (isInUse() ? read() : undefined),
    isFilled,
    hasValue,
    check(inUse) {
      const counts = inUse && isInUse();
      showProblem("");
      for (const { field } of members) field.check(counts);
    },
    // A group without a label is the whole of something else, which has its own place for problems.
    problemAt: (path) => problemAmong(path, named) ?? (label ? showProblem : undefined),
    save: () => members.map(({ field }) => field.save()),
    restore: (saved) => members.forEach(({ field }, index) => field.restore(saved[index])),
  };
}

/**
 * What an empty field sends. Leaving one out would bring back a default that the visitor has deleted.
 * @param {Slot} slot
 */
function emptyValueOf({ required, shape }) {
  if (shape.nullable) return required || shape.default != null ? null : undefined;
  if (Array.isArray(shape.default) && shape.default.length && !shape.minItems) return [];
  const takesAnyText = shape.type === "string" && !(shape.choices || shape.format || shape.pattern || shape.minLength);
  return takesAnyText && shape.default ? "" : undefined;
}

/** @type {(slot: Slot, item: Shape, place: Place) => Field} */
function listField(slot, item, place) {
  const { label, shape } = slot;
  /** @type {{ field: Field, remove: HTMLElement }[]} */
  let rows = [];
  const add = button("button add-item", t("addItem", { label }), () => {
    focusWithin(addRow().element);
    edited();
  });
  const list = h("fieldset", "items", {}, add);
  const { element, showProblem } = labelled(list, { label, required: isMandatory(slot), hint: shape.description });

  function edited() {
    showProblem("");
    list.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function renumber() {
    for (const [index, { field, remove }] of rows.entries()) {
      const name = `${label} ${index + 1}`;
      field.element.querySelector("legend")?.replaceChildren(name);
      remove.textContent = t("removeItem", { label: name });
    }
    add.hidden = rows.length >= shape.maxItems;
  }

  /** @param {unknown} [initial] */
  function addRow(initial) {
    const field = modelField({ label, required: true, shape: { ...item, nullable: false, default: initial } }, place);
    const remove = button("button remove-item", "", () => {
      rows = rows.filter((row) => row.field !== field);
      field.element.remove();
      renumber();
      add.focus();
      edited();
    });
    field.element.append(remove);
    add.before(field.element);
    rows.push({ field, remove });
    renumber();
    return field;
  }

  const fewest = isMandatory(slot) && isOpen(item, place) ? Math.min(shape.minItems ?? 1, MAX_OPEN_ITEMS) : 0;
  for (const initial of Array.isArray(shape.default) ? shape.default : Array.from({ length: fewest })) addRow(initial);
  const values = () => rows.map(({ field }) => field.read());
  const firstCount = rows.length;
  return {
    element,
    // Removing every row is how a visitor says "none".
    read: () => (rows.length || isMandatory(slot) ? values() : undefined),
    isFilled: () => rows.length > firstCount || rows.some(({ field }) => field.isFilled()),
    hasValue: () => rows.some(({ field }) => field.hasValue()),
    check(inUse) {
      const counts = inUse && (rows.length || isMandatory(slot));
      showProblem(counts ? say(problemWith(values(), shape, place.language)) : "");
      for (const { field } of rows) field.check(inUse);
    },
    problemAt(path) {
      /** @type {[string, Field][]} */
      const numbered = rows.map(({ field }, index) => [String(index), field]);
      return problemAmong(path, numbered) ?? showProblem;
    },
    save: () => rows.map(({ field }) => field.save()),
    restore(saved) {
      for (const { field } of rows.splice(0)) field.element.remove();
      renumber();
      for (const row of saved) addRow().restore(row);
    },
  };
}

/** @type {(slot: Slot, place: Place) => Field} A group behind an "Add" button: a list of one at most. */
function foldedField(slot, place) {
  const { nullable, description, default: initial } = slot.shape;
  const shape = { nullable, description, maxItems: 1, minItems: 1, default: initial && [initial] };
  const list = listField({ ...slot, shape }, slot.shape, place);
  return { ...list, read: () => list.read()?.[0], problemAt: (path) => list.problemAt(`0.${path}`) };
}

/** @type {(slot: Slot, place: Place) => Field} The visitor picks a model, then fills it in. */
function unionField(slot, place) {
  const { label, shape } = slot;
  const variants = /** @type {Shape[]} */ (shape.variants);
  const choices = variants.map((variant, index) => ({
    value: variant,
    label: inWords(String(variant.title ?? index + 1)),
  }));
  const picker = valueField(slot, place, select(choices, undefined));
  const element = h("fieldset", "field group", {}, h("legend", "unseen", {}, label), picker.element);
  /** @type {Map<Shape, Field>} Switching back finds what was typed. */
  const groups = new Map();
  const chosen = () => groups.get(picker.read());

  function showChosen() {
    const variant = picker.read();
    if (variant && !groups.has(variant))
      groups.set(variant, groupField({ label: "", required: true, shape: variant }, place));
    for (const group of groups.values()) group.element.remove();
    picker.element.after(chosen()?.element ?? "");
  }
  picker.element.addEventListener("input", showChosen);
  return {
    element,
    read: () => chosen()?.read(),
    isFilled: picker.isFilled,
    hasValue: picker.hasValue,
    check(inUse) {
      picker.check(inUse);
      chosen()?.check(inUse);
    },
    problemAt: (path) => chosen()?.problemAt(path) ?? picker.problemAt(""),
    save: () => [picker.save(), chosen()?.save()],
    restore([picked, saved]) {
      picker.restore(picked);
      showChosen();
      chosen()?.restore(saved);
    },
  };
}
