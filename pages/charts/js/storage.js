// The user's own lesson in the browser's storage, which all its tabs share. Only the lesson's TOML
// goes there, with the hash of its last download, and that never holds uploaded data.

const KEY = "fdiv-lesson";

let written; // by this tab, unless another has written since
let failed = false;

/** Hands `restore` the stored lesson now, and again whenever another tab changes it. */
export function watchLesson(restore) {
  addEventListener("storage", ({ key, newValue }) => {
    if (key !== KEY) return;
    written = undefined;
    restore(newValue ?? "");
  });
  try {
    const stored = localStorage.getItem(KEY);
    if (stored) restore(stored);
  } catch {
    // The browser allows this page no storage, so there is nothing to restore.
  }
}

/** Store the lesson, or remove it if `text` is empty. Says whether that changed anything. */
export function storeLesson(text) {
  if (text === written) return false;
  try {
    if (text) localStorage.setItem(KEY, text);
    else localStorage.removeItem(KEY);
    [written, failed] = [text, false];
  } catch {
    failed = true;
  }
  return true;
}

/** Whether the browser refused the last change, so that closing the tab would lose it. */
export const isUnstored = () => failed;
