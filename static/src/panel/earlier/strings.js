import { translator } from "../strings.js";

export const ENGLISH = {
  earlier: "Above: before you signed in",
};
export const t = translator(ENGLISH);
