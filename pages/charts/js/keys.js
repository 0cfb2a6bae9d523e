// The keys that go through a lesson. A clicker sends Page Up and Page Down, or the arrows.

const WAYS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
const USE_ARROWS = 'input:not([type="checkbox"]), select, [role="slider"], [role="radiogroup"]';
const USE_EVERY_KEY = 'textarea, dialog, [role="dialog"], [role="combobox"]';

/** Call `turn` with 1 or −1. The arrows stay with a control that the keyboard has reached. */
export function onTurn(turn, signal) {
  const pressed = (event) => {
    const { key, target, altKey, ctrlKey, metaKey, shiftKey } = event;
    if (!WAYS[key] || altKey || ctrlKey || metaKey || shiftKey) return;
    if (target.closest(key.startsWith("Arrow") ? `${USE_ARROWS}, ${USE_EVERY_KEY}` : USE_EVERY_KEY))
      return;
    if (turn(WAYS[key]) === false) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("keydown", pressed, { capture: true, signal });
}

/** After a drag the focus would stay on the slider, and the next arrow would move that. */
export function freeArrowsAfterDrags(isWanted = () => true, signal = undefined) {
  const released = ({ target }) => {
    if (isWanted() && target.matches?.('[type="range"]')) setTimeout(() => target.blur());
  };
  addEventListener("pointerup", released, { signal });
}
