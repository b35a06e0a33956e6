import { translator } from "../strings.js";

export const ENGLISH = {
  questionWaiting: "The assistant is waiting for your answer.",
  unread: "New messages: {count}",
};
export const t = translator(ENGLISH);
