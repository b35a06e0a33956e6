import { translator } from "../../panel/strings.js";

export const ENGLISH = {
  cardGone: "This is no longer available.",
  cardFailed: "This could not be loaded.",
  cardUpdated: "Updated",
  cardChanged: "This has changed in the meantime, so nothing was done.",
  pressFailed: "That did not work.",
  pressUnderWay: "This is already under way.",
  downloaded: "Downloaded {name}",
};
export const t = translator(ENGLISH);
