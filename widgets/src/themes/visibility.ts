// Whether a person can see and use an element, if need be after scrolling to it.

export const STRICTLY = { opacityProperty: true, visibilityProperty: true };

const FAINTEST = 0.1;
const NO_ALPHA = /(^rgba\(.*,|\/) 0(\.0\d*)?\)$/;

export function isHidden(element: Element): boolean {
  const { width, height, left, right } = element.getBoundingClientRect();
  const { pointerEvents, fontSize, color } = getComputedStyle(element);
  const gone = width < 2 || height < 2 || right < 0 || left > innerWidth;
  const useless = pointerEvents === "none" || fontSize === "0px" || NO_ALPHA.test(color);
  if (gone || useless || !element.checkVisibility(STRICTLY)) return true;
  return opacityOf(element) < FAINTEST || isOutOfReach(element);
}

function opacityOf(element: Element | null): number {
  if (!element) return 1;
  const { opacity, filter } = getComputedStyle(element);
  const filtered = /opacity\((.*?)\)/.exec(filter)?.[1] ?? 1;
  return Number(opacity) * Number(filtered) * opacityOf(element.parentElement);
}

/** Clipped, painted over by a container, or moved to where no scrolling leads. */
function isOutOfReach(element: Element): boolean {
  const { left, top, width, height } = element.getClientRects()[0] ?? new DOMRect();
  const [x, y] = [left + width / 2, top + height / 2];
  for (let around = element.parentElement; around; around = around.parentElement) {
    if (!/auto|scroll/.test(getComputedStyle(around).overflow)) continue;
    const port = around.getBoundingClientRect();
    if (y < port.top - around.scrollTop) return true;
    const across = x > port.left && x < port.left + around.clientWidth;
    if (!across || y <= port.top || y >= port.top + around.clientHeight) return false;
  }
  const stack = document.elementsFromPoint(x, y);
  return !stack.includes(element) || (stack[0] !== element && !!stack[0]?.contains(element));
}
