import { translator } from "../strings.js";

export const ENGLISH = {
  reasoning: "Reasoning",
  navigateToPage: "Opening the page",
  setPageState: "Updating the page",
  running: "In progress",
  done: "Done",
  failed: "Failed",
  rejected: "Declined",
  expired: "Expired",
  canceled: "Stopped",
  notDone: "Not done",
  inDoubt: "May have been done",
  confirmQuestion: "Do you want to go ahead?",
  confirm: "Confirm",
  reject: "Decline",
  confirmed: "Confirmed",
  approveQuestion: "Allow the assistant to do this?",
  approve: "Allow",
  formTitle: "Please fill in this form",
  submitted: "Sent",
  unsupported: "This content cannot be shown here.",
};
export const t = translator(ENGLISH);
