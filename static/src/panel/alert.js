/** A failure, in the visitor's words. */

export { alertFor } from "./dom.js";
