// Building the page. Text only ever enters it as text nodes, so ids and remote messages cannot become markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** Replace the children only if they differ, so that a live update does not undo a selection or repeat an alert. */
export function fill(parent, ...children) {
  const next = element("div", {}, ...children);
  const same = (child, at) => child.isEqualNode(parent.childNodes[at]);
  if (next.childNodes.length !== parent.childNodes.length || ![...next.childNodes].every(same)) {
    parent.replaceChildren(...next.childNodes);
  }
}

/** Show a message in `place`, or hide it when there is none. */
export function say(place, message) {
  place.hidden = !message;
  fill(place, message);
}

/** A coloured box: a heading, a sentence that follows it, a list of points and a last line. */
export function notice(place, content) {
  place.hidden = !content;
  if (!content) return;
  const { tone = "", heading, text = "", points = [], footnote } = content;
  place.className = `notice full ${tone}`;
  fill(
    place,
    element("p", {}, element("strong", {}, heading), " ", text),
    points.length && element("ul", {}, ...points.map((point) => element("li", {}, point))),
    footnote && element("p", {}, footnote),
  );
}

export function bar(share) {
  const filled = element("div");
  filled.style.width = `${(100 * Math.min(1, share)).toFixed(1)}%`;
  return element("div", { className: "bar" }, filled);
}

/** Run a button's action once at a time, and put its failure in `errorPlace`. The button keeps the focus. */
export async function acting(button, errorPlace, action) {
  if (button.ariaDisabled === "true") return;
  button.ariaDisabled = "true";
  say(errorPlace, "");
  try {
    await action();
  } catch (error) {
    say(errorPlace, error.message);
    errorPlace.scrollIntoView({ block: "nearest" });
  } finally {
    button.ariaDisabled = null;
  }
}

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
