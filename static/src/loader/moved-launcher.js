/** What a page fetches if the site's CSS has moved the launcher. */

/** Between the launcher and what stands beside it. */
const SPACE = 12;

/**
 * The variables that put the teaser and the panel beside the launcher, on the side of the window's middle.
 * @param {HTMLElement} launcher
 */
export function placeBeside(launcher) {
  const { offsetWidth: width, offsetHeight: height } = launcher;
  const own = launcher.getBoundingClientRect();
  const outer = measureFixedArea();
  // The launcher grows under the pointer, so its edges are worked out from its middle.
  const left = Math.round(own.x - outer.x + (own.width - width) / 2);
  const top = Math.round(own.y - outer.y + (own.height - height) / 2);
  const right = outer.width - left - width;
  const bottom = outer.height - top - height;
  const side = `${Math.min(left, right)}px`;
  const clear = `${Math.min(top, bottom) + height + SPACE}px`;
  const [above, below] = top < bottom ? [clear, "auto"] : ["auto", clear];
  const [before, after] = left < right ? [side, "auto"] : ["auto", side];
  return `--_side:${side};--_clear:${clear};--_beside:${above} ${after} ${below} ${before}`;
}

/** What a fixed position is measured from. No property of the window tells that on every device. */
function measureFixedArea() {
  const area = document.body.appendChild(document.createElement("i"));
  area.style.cssText = "all:initial;position:fixed;inset:0";
  const box = area.getBoundingClientRect();
  area.remove();
  return box;
}
