// A step's question (pages/exports/question.py): it checks an answer, and shows the solution.

import { exactText, format, parseNumber } from "./scales.js";

/** A typed number, a fraction, a percentage or infinity. NaN if it is none of these. */
function parseAnswer(typed) {
  const text = typed.replace(/\s/g, "");
  const infinite = /^([-−+]?)(∞|inf|infinity|infinite)$/i.exec(text);
  if (infinite) return /[-−]/.test(infinite[1]) ? -Infinity : Infinity;
  if (text.endsWith("%")) return parseNumber(text.slice(0, -1)) / 100;
  const [top, bottom = "1", ...more] = text.split("/");
  return more.length || !parseNumber(bottom) ? NaN : parseNumber(top) / parseNumber(bottom);
}

function whyUnread(typed) {
  if (/\d,\d{3}/.test(typed)) return "Please leave out the comma. It could be read in two ways.";
  return "Type a number, such as 0.25, 1/4 or inf.";
}

export function ask(question) {
  const key = JSON.parse(question.dataset.key);
  const answer = Number(key.answer?.number ?? key.answer);
  const [box, verdict, solution] = ["input", "[role=status]", ".solution"].map((selector) =>
    question.querySelector(selector),
  );
  const reveal = question.querySelector("[name=reveal]");

  function tell(text, mark = "") {
    verdict.textContent = text;
    verdict.className = mark;
  }

  function showSolution() {
    solution.hidden = false;
    reveal.hidden = true;
  }

  function check() {
    const value = parseAnswer(box.value);
    // 0.51 − 0.5 is a little over 0.01 in floats.
    const room = key.tolerance * (1 + 1e-9) + 1e-14 * Math.min(Math.abs(answer), 1e300);
    if (Number.isNaN(value)) return tell(whyUnread(box.value));
    if (value !== answer && !(Math.abs(value - answer) <= room))
      return tell("Not yet. Try again.", "wrong");
    tell("Right.", "right");
    showSolution();
  }

  reveal.addEventListener("click", () => {
    if (box)
      tell(`The answer is ${Number.isFinite(answer) ? exactText(answer) : format(answer, 1)}.`);
    showSolution();
  });
  box?.addEventListener("input", () => tell(""));
  box?.addEventListener("keydown", ({ key: pressed }) => pressed === "Enter" && check());
  question.querySelector("[name=check]")?.addEventListener("click", check);
}
