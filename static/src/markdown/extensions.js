/** The syntax that most answers do without. A view that is not given it shows that syntax as text. */

export { Code } from "./code.js";
export { References } from "./references.js";
export { Table, readAlignments } from "./table.js";
export { addTaskBox } from "./task.js";
