// The only file that reads Streamlit's own elements. The browser tests hold it to them.

const app = () => document.querySelector('[data-testid="stApp"]');

export const isConnected = () => app().dataset.testConnectionState === "CONNECTED";

export const isRunning = () => app().dataset.testScriptState !== "notRunning";

export const PAGE = '[data-testid="stMain"]'; // the part that scrolls

export const LINKS = 'a[data-testid$="NavLink"]';

/** Streamlit gives a link to the first page no path, so a new tab would open the present page. */
export function mendLink({ target }) {
  const link = target.closest?.(LINKS);
  const href = link?.getAttribute("href");
  if (href === "" || href?.startsWith("?")) link.setAttribute("href", `./${href}`);
}

/** A switch's help tip lies inside its label, so a tap to read the tip would also flip it. */
export function shieldSwitch(event) {
  if (!event.target.closest?.('label:has([role="switch"]) [data-testid="stTooltipIcon"]')) return;
  event.stopPropagation();
  if (event.type === "click") event.preventDefault();
}

export const BUTTONS = ".stButton button, .stDownloadButton button";

/** Whether a change of this element's text makes Streamlit run the script. */
export const isTextBox = (part) =>
  part.closest(".stTextInput, .stTextArea") && !part.closest(".stForm");

/** Whether this is one of the boxes of pages/tour/editor.py. */
export const isLessonBox = (part) => Boolean(part.closest?.('[class*="st-key-edit-"]'));

export function onReconnection(callback) {
  new MutationObserver(() => isConnected() && callback()).observe(app(), {
    attributeFilter: ["data-test-connection-state"],
  });
}

/** On a phone the sidebar lies over the page, and Streamlit leaves it open after a link in it. */
export function closeSidebarAfter(link) {
  const sidebar = link.closest('[data-testid="stSidebar"]');
  if (sidebar && window.innerWidth < 768) {
    sidebar.querySelector('[data-testid="stSidebarCollapseButton"] button')?.click();
  }
}
