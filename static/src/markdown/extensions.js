/** The syntax that plain text does without. A view that is not given it shows it as text, and may lose a selection. */

export { readAddress } from "./addresses.js";
export { Code } from "./code.js";
export { decodeEntity, fetchEntitiesFor } from "./entity-decoder.js";
export { References } from "./references.js";
export { keepSelection } from "./selection.js";
export { Table, readAlignments } from "./table.js";
export { readTarget } from "./targets.js";
export { addTaskBox } from "./task.js";
