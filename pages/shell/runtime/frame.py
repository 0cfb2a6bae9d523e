"""The page's title, icon and spacing."""

import streamlit as st

from pages.charts.bundle import script_files, write_nu_font

# Room for the sliders, the value and the main chart on a 1366×768 projector.
_COMPACT = """<style>
[data-testid="stMainBlockContainer"] { padding: 3.2rem 1.6rem 3rem; max-width: 1700px; }
[data-testid="stSidebarHeader"] { height: 2.2rem; margin-bottom: 0; }
[data-testid="stSidebarUserContent"] { padding-bottom: 1rem; }
[data-testid="stSidebarUserContent"] [data-testid="stVerticalBlock"] { gap: 0.7rem; }
[data-testid="stSidebarUserContent"] h1 { padding: 0 0 1rem; }
[data-testid="stSidebarUserContent"] [data-testid="stColumn"] { min-width: 0; }
[data-testid="stHeader"] { height: 2.9rem; min-height: 2.9rem; }
[data-testid="stLayoutWrapper"]:has(> [class*="st-key-notices"]:empty) { display: none; }
[data-testid="stMain"] h3 { padding: 0.9rem 0 0.1rem; font-size: 1.45rem; }
[data-testid="stMain"] h2 { padding: 0 0 1rem; font-size: 1.45rem; line-height: 1.25; }
.st-key-opening.st-key-opening { gap: 0; margin-bottom: -1.3rem; }
[class*="st-key-words-under"] .fdiv-prose { font-size: 1rem; }
/* In a narrow column, the reason for refusing a value could not be read. */
[data-testid="stSidebar"] .stHorizontalBlock:has([class*="st-key-refused"]) > .stColumn {
  flex-basis: 100%;
}
.st-key-words-under-gap { margin-bottom: -1.6rem; }
[class*="st-key-notices"] h3 { padding: 0 !important; }
/* While a slider of the loss is dragged, the words above its panel are about the earlier loss. */
[data-testid="stMain"]:has(.other-loss) .st-key-notices-bound { visibility: hidden; }
/* A replaced widget lingers below its successor until the run ends. */
[data-testid="stSidebar"] .stColumn .stElementContainer ~ .stElementContainer { display: none; }
.st-key-step-bar h3 { padding: 0 0 0.9rem !important; }
.st-key-step-bar > :first-child { flex: 1 1 18rem; }
.st-key-pager { width: auto; flex: none; }
[data-testid="stMain"]:has(.st-key-wide-words) .fdiv-board { --step-above: 17.2rem; }
[data-testid="stMain"] .st-key-step-choices { margin-bottom: -0.5rem; }
[data-testid="stMain"]:has(.st-key-step-choices) .fdiv-board.fdiv-board { --choices: 5.5rem; }
[data-stale="true"] { opacity: 1 !important; }
[data-testid="stLayoutWrapper"]:has(> .st-key-channel-ends) { display: none; }
[class*="st-key-"][class*="-late-charts"] { display: none; }
.stMarkdown p:has(> .katex:only-child) { line-height: 2.4; overflow: auto hidden; }
[data-testid="stPageLink"] p { color: #2b83c4; white-space: normal; }
[data-testid="stPageLink"] a { padding-left: 0; }
[class*="st-key-copy"]:not(.st-key-copy-link) { width: auto; flex: none; }
.fdiv-copy {
  width: 100%; min-height: 2.5rem; padding: 0 0.75rem; border: 1px solid var(--st-border-color);
  border-radius: 0.5rem; background: var(--st-background-color); color: inherit; font: inherit;
  font-size: 0.875rem; cursor: pointer;
}
.fdiv-copy:focus-visible { outline: 2px solid var(--st-primary-color); }
</style>"""

_PRESENTING = """<style>
html { font-size: clamp(15px, 1.45vw, 28px) !important; }
[data-testid="stHeader"], [data-testid="stToolbar"] { background: none; pointer-events: none; }
[data-testid="stHeader"] :is(.rc-overflow, [data-testid="stMainMenu"]) { display: none; }
[data-testid="stSidebar"]:not(:has([data-testid="stWidgetLabel"])) { display: none; }
[data-testid="stExpandSidebarButton"] { pointer-events: auto; }
[data-testid="stMainBlockContainer"] { padding-top: 0.4rem !important; max-width: none !important; }
.fdiv-board { --above: 11.5rem !important; --least: 15rem !important; }
/* A lesson's step has its words to fit in as well. */
html:has(.st-key-step-bar) { font-size: clamp(15px, 1.2vw, 28px) !important; --step-above: 5rem; }
html:has(.st-key-wide-words) .fdiv-board { --step-above: 12rem !important; }
.fdiv-prose { font-size: 1.15rem !important; }
</style>"""


def set_up_page() -> None:
    """What every run begins with."""
    st.set_page_config(page_title="fdiv explorer", page_icon=_ICON, layout="wide")
    st.html(_COMPACT)
    st.html(f"<style>{write_nu_font()}{script_files()['words.css']}</style>")


def enlarge() -> None:
    """For the back of a hall. Every size, the charts' too, follows that of the root's type."""
    st.html(_PRESENTING)


# Drawn here because Streamlit fetches its named icons from a font server.
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" fill="none">'
    '<path d="M3 5q11 40 26 0" stroke="#0b6aa8" stroke-width="4" stroke-linecap="round"/>'
    '<circle cx="15" cy="25" r="5" fill="#f0a500"/></svg>'
)
