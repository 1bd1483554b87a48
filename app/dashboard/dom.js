// Building the page. Text only ever enters it as text nodes, so ids and remote messages cannot become markup.

export const byId = (id) => document.getElementById(id);

/** Direction controls are spelt out, as on the command line, since one would reverse all that follows it. */
export const visible = (child) =>
  typeof child === "string" ? child.replace(/\p{Bidi_Control}/gu, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`) : child;

export function element(tag, { dataset, ...properties } = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  Object.assign(made.dataset, dataset);
  made.append(...children.filter(Boolean).map(visible));
  return made;
}

/**
 * Replace only what differs, so that a live update does not undo a selection, a scroll or the focus, or repeat an alert.
 * An old node that looks the same is kept, so the children should carry no listeners.
 */
export function fill(parent, ...children) {
  const next = [...element("div", {}, ...children).childNodes];
  for (const surplus of [...parent.childNodes].slice(next.length)) surplus.remove();
  next.forEach((child, at) => {
    const old = parent.childNodes[at];
    if (!old) parent.append(child);
    else if (!old.cloneNode().isEqualNode(child.cloneNode())) old.replaceWith(child);
    else if (!old.isEqualNode(child)) fill(old, ...child.childNodes);
  });
}

/** Show a message in `place`, or hide it when there is none. */
export function say(place, message) {
  place.hidden = !message;
  fill(place, message);
}

export const bullets = (points) => points.length && element("ul", {}, ...points.map((point) => element("li", {}, point)));

/** A coloured box: a heading, a sentence that follows it, a list of points and a last line. */
export function notice(place, content) {
  place.hidden = !content;
  if (!content) return;
  const { tone = "", heading, text = "", points = [], footnote } = content;
  place.className = `notice full ${tone}`;
  fill(
    place,
    element("p", {}, element("strong", {}, heading), " ", text),
    bullets(points),
    footnote && element("p", {}, footnote),
  );
}

export function bar(share) {
  const filled = element("div");
  filled.style.width = `${(100 * Math.min(1, share)).toFixed(1)}%`;
  return element("div", { className: "bar" }, filled);
}

/** A table that scrolls within its card. */
export function table(name, headings, rows) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const parts = [element("thead", {}, row("th", headings)), element("tbody", {}, ...rows.map((cells) => row("td", cells)))];
  return element("div", { className: "scroll", tabIndex: 0, role: "group", ariaLabel: name }, element("table", {}, ...parts));
}

/** Run a button's action once at a time, and put its failure in `errorPlace`. The button keeps the focus. */
export async function acting(button, errorPlace, action) {
  if (button.ariaDisabled === "true") return;
  button.ariaDisabled = "true";
  say(errorPlace, "");
  try {
    await action();
  } catch (error) {
    if (error.name === "AbortError") return;
    say(errorPlace, error.message);
    errorPlace.scrollIntoView({ block: "nearest" });
  } finally {
    button.ariaDisabled = null;
  }
}

/** Open a dialog with a blank form. Submitting it runs `action(controls, button)`, and closes the dialog if that succeeds. */
export function ask(dialog, action, { staysOpen = false } = {}) {
  const [form, alert] = ["form", "[role=alert]"].map((part) => dialog.querySelector(part));
  form.reset();
  say(alert, "");
  form.onsubmit = (event) => {
    event.preventDefault();
    acting(event.submitter, alert, async () => {
      await action(form.elements, event.submitter);
      if (!staysOpen) dialog.close();
    });
  };
  dialog.onclose = () => dialog.open || form.reset(); // so that no token stays in the page
  dialog.querySelector("[data-close]").onclick = () => dialog.close();
  dialog.showModal();
  return form.elements;
}

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
