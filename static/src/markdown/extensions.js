/** The syntax that plain text does without. A view that is not given it shows it as text, and may lose a selection. */

export { readAddress } from "./addresses.js";
export { Code } from "./code.js";
export { readCodeSpan } from "./code-span.js";
export { openContainer } from "./containers.js";
export { decodeEntity, fetchEntitiesFor } from "./entity-decoder.js";
export { addToOutline, readHeading, readUnderline } from "./headings.js";
export { References } from "./references.js";
export { isRule } from "./rule.js";
export { keepSelection } from "./selection.js";
export { Table } from "./table.js";
export { readTarget } from "./targets.js";
export { addTaskBox } from "./task.js";
