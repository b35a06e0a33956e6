import { translator } from "../strings.js";

export const ENGLISH = {
  feedbackTitle: "What went wrong?",
  inaccurate: "Inaccurate",
  incomplete: "Incomplete",
  information_not_found: "Information not found",
  technical_issue: "Technical problem",
  comment: "Comment (optional)",
  sendFeedback: "Send feedback",
  skip: "Skip",
  thanks: "Thank you for your feedback.",
};
export const t = translator(ENGLISH);
