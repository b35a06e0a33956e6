import { translator } from "../strings.js";

export const ENGLISH = { noHistory: "No conversations yet.", untitled: "Untitled conversation", more: "Show more" };
export const t = translator(ENGLISH);
