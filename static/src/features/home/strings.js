import { translator } from "../../panel/strings.js";

export const ENGLISH = { starters: "Suggestions" };
export const t = translator(ENGLISH);
