// The keys that go through a lesson. A clicker sends Page Up and Page Down, or the arrows.

const WAYS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
const USE_ARROWS = 'input:not([type="checkbox"]), select, [role="slider"], [role="radiogroup"]';
const USE_EVERY_KEY = 'textarea, dialog, [role="dialog"], [role="combobox"]';

/** Call `turn` with 1 or −1. The arrows stay with the control that has the focus, unless that is a
 * slider that the pointer took, and `isPresenting()`: a clicker must work after a drag. */
export function onTurn(turn, isPresenting = () => true) {
  let dragged;
  const pressed = (event) => {
    const { key, target, altKey, ctrlKey, metaKey, shiftKey } = event;
    if (key === "Tab") dragged = undefined;
    if (!WAYS[key] || altKey || ctrlKey || metaKey || shiftKey) return;
    const isFree = !key.startsWith("Arrow") || (target === dragged && isPresenting());
    if (target.closest(isFree ? USE_EVERY_KEY : `${USE_ARROWS}, ${USE_EVERY_KEY}`)) return;
    if (turn(WAYS[key]) === false) return;
    event.preventDefault();
    event.stopPropagation();
  };
  const pointed = ({ target }) => {
    dragged = target.closest?.('[type="range"]');
  };
  addEventListener("keydown", pressed, true);
  addEventListener("pointerdown", pointed, true);
}
