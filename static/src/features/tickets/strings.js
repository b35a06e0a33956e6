/** The words of the ticket form. It also uses those of forms. */

export const ENGLISH = {
  ticketTitle: "Open a support ticket",
  ticketEmail: "Your email",
  ticketSubject: "Subject",
  ticketBody: "Description",
  ticketTypology: "Type",
  ticketQuestion: "Question",
  ticketTask: "Task",
  ticketIncident: "Incident",
  ticketPriority: "Priority",
  ticketLow: "Low",
  ticketNormal: "Normal",
  ticketHigh: "High",
  ticketUrgent: "Urgent",
  ticketAttach: "Add files",
  ticketFilesNeeded: "Please add your files again: {names}.",
  ticketSubmit: "Create ticket",
  ticketUnderWay: "Creating your ticket…",
  ticketCreated: "Your ticket has been created.",
  ticketLink: "View ticket",
  ticketEarlier: "An earlier ticket form",
  ticketEarlierInDoubt: "An earlier ticket form. Its ticket may have been created.",
  ticketNotAllowed: "You cannot open a ticket here.",
  ticketTooLarge: "The files are too large. Remove one and try again.",
  ticketUnconfirmed:
    "Your ticket may have been created already, so it was not sent again. Check your email, or ask the assistant for a new form.",
};
