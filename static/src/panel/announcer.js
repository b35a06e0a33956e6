/** What a screen reader hears. */

export { announce } from "./dom.js";
