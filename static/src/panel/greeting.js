/** What stands above the first message. */

import { h, icon } from "./dom.js";
import { t } from "./strings.js";
import { TextView } from "./text.js";

/** @param {import("./types.js").Context} context */
export function drawGreeting(context) {
  const { welcome, starters, home } = context.options;
  const element = h("div", "greeting");
  if (welcome) {
    const text = new TextView(context);
    const draw = () => void (text.draw({ text: welcome }, Infinity, true) || requestAnimationFrame(draw));
    draw();
    element.append(h("div", "message assistant welcome", {}, text.element));
  } else {
    element.append(h("div", "empty", {}, icon("chat"), h("p", "", { dir: "auto" }, t("empty"))));
  }
  if (starters || home) {
    // The chat works without them, so a failure is not worth a notice.
    import("../features/home/index.js").then(
      (feature) => context.mount(feature, element),
      () => {},
    );
  }
  return element;
}
