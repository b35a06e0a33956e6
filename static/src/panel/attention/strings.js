import { translator } from "../strings.js";

export const ENGLISH = {
  questionWaiting: "The assistant is waiting for your answer.",
  unread: "New messages: {count}",
  answerFirst: "Please answer the question above first, or press Stop.",
  unreadElsewhere: "New messages in another conversation: {count}",
  showUnread: "Show",
  leftBehind: "Signing in started a new conversation, so the team no longer sees what you write here.",
  askForPerson: "Ask for a person",
  personRequest: "I would like to talk to a person.",
};
export const t = translator(ENGLISH);
