/** The page's own views of tool calls. */

import { guarded } from "../core/model/errors.js";

/** @import { WholeChat } from "../core/chat.js" */
/** @import { Renderer, ToolCall } from "../core/types.js" */

/** Returns the way to add a renderer, which returns the way to remove it. @param {WholeChat} chat */
export function createRenderers(chat) {
  /** @type {Map<string, Renderer>} */
  const renderers = new Map();

  /** @param {ToolCall} call */
  function render(call) {
    const renderer = renderers.get(`tool:${call.functionName ?? call.toolName}`) ?? renderers.get(`type:${call.type}`);
    const node = guarded(() =>
      renderer?.(call, {
        submit: (values) => chat.submitForm(call.id, values),
        confirm: () => chat.decide(call.id, true),
        reject: () => chat.decide(call.id, false),
      }),
    );
    return node instanceof Node ? node : undefined;
  }

  /** @param {{ type?: string, tool?: string }} target @param {Renderer} renderer */
  return ({ type, tool }, renderer) => {
    const keys = [...(type ? [`type:${type}`] : []), ...(tool ? [`tool:${tool}`] : [])];
    for (const key of keys) renderers.set(key, renderer);
    chat.page.render = render;
    chat.parts.store.notify("renderers");
    return () => {
      for (const key of keys) if (renderers.get(key) === renderer) renderers.delete(key);
    };
  };
}
