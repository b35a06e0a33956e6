/** The page API's events, and what each carries. Types only. */

/** @import { ContextEntry, Handoff, Invocation, ToolCall } from "../core/types.js" */
/** @import { Activity } from "../features/activity/ledger.js" */
/** @import { Nudge } from "../features/nudges/types.js" */
/** @import { currentConversation, savedConversation, snapshot } from "./snapshots.js" */

/** @typedef {ReturnType<typeof snapshot>} AgoMessage */
/** @typedef {{ conversationId: string, messageId: string }} AnswerIds */

/**
 * @typedef {{
 *   "message:start": AnswerIds,
 *   "message:chunk": AnswerIds & { content: string },
 *   "message:waiting-client": AnswerIds & { waitingToolCallIds: string[] },
 *   "message:answer-complete": AgoMessage,
 *   "message:complete": AgoMessage,
 *   "message:stopped": AnswerIds,
 *   "message:empty": AnswerIds,
 *   "message:error": { error: string, code: string, conversationId: string, messageId?: string },
 *   "message:staff": AgoMessage,
 *   "handoff:changed": Handoff | null,
 *   "conversation:changed": ReturnType<typeof currentConversation>,
 *   "conversation:loaded": ReturnType<typeof savedConversation>,
 *   "conversation:title": { conversationId: string, title: string },
 *   "toolCall:received": ToolCall,
 *   "toolCall:form": ToolCall,
 *   "function:invoke": Invocation,
 *   "function:awaiting-approval": Invocation,
 *   "function:result": { invocationId: string, result: unknown, error?: string },
 *   "form:submitted": { name: string, values: Record<string, any>, result: unknown },
 *   "form:error": { name: string, values: Record<string, any>, error: string },
 *   "context:changed": { entries: Record<string, ContextEntry> } | null,
 *   "connection:status": { connected: boolean },
 *   "stream:message": Record<string, any>,
 *   "activity:recorded": Activity,
 *   "nudge:ready": Nudge,
 *   "nudge:shown": { nudge: Nudge },
 *   "nudge:dismissed": { nudge: Nudge },
 *   "nudge:accepted": { nudge: Nudge },
 *   "nudge:converted": { nudge: Nudge },
 *   "nudge:withdrawn": { nudge: Nudge },
 * }} Events
 */

export {};
