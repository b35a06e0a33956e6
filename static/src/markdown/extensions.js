/** The syntax that most answers do without. A view that is not given it shows it as text, and may lose a selection. */

export { Code } from "./code.js";
export { decodeEntity, fetchEntitiesFor } from "./entity-decoder.js";
export { showImage } from "./images.js";
export { References } from "./references.js";
export { keepSelection } from "./selection.js";
export { Table, readAlignments } from "./table.js";
export { addTaskBox } from "./task.js";
