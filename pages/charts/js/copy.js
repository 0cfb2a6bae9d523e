// A button that copies this page's address with a given query (pages/shell/runtime/menu.py).

async function copy(text, beside) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // The clipboard interface is missing over plain HTTP, which is how a class is often served.
    const box = Object.assign(document.createElement("textarea"), { value: text });
    beside.after(box);
    box.select();
    const copied = document.execCommand("copy");
    box.remove();
    beside.focus();
    return copied;
  }
}

export function mount(host, { label, query, frame }) {
  const button = host.querySelector("button") ?? host.appendChild(document.createElement("button"));
  Object.assign(button, { type: "button", className: "fdiv-copy" });
  button.textContent ||= label;
  button.setAttribute("aria-live", "polite");
  button.onclick = async () => {
    const link = `${location.origin}${location.pathname}?${query}`;
    const html = `<iframe src="${link.replaceAll("&", "&amp;")}" title="fdiv explorer" width="100%" height="760"></iframe>`;
    button.textContent = (await copy(frame ? html : link, button)) ? "Copied" : "Could not copy";
    setTimeout(() => Object.assign(button, { textContent: label }), 1500);
  };
}
