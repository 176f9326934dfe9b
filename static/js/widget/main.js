// A lesson that is embedded in another site. loader.js receives its messages, unless the host page uses a plain iframe.

import { all, byId, closest } from "../dom.js";
import { startLesson } from "../lesson.js";
import { host, postToHost, setTheme, settings } from "./frame.js";

const widget = /** @type {HTMLElement} */ (all(".widget")[0]);

/** The manifests for a sandbox, in base64. */
let manifests = "";
let introduced = false;
let completed = false;
let step = "";
let place = byId("exit").dataset.place ?? "";

/** Puts the reader's place in the frame's address, and sends it to the host page, so that either can be reloaded. */
function keepPlace() {
  const latest = byId("exit").dataset.place ?? "";
  if (latest === place) return;
  place = latest;
  const others = [...settings].filter(([name]) => name !== "at" && name !== "done");
  history.replaceState(null, "", `?${new URLSearchParams([...others, ...new URLSearchParams(place)])}`);
  postToHost({ type: "place", place });
}

/**
 * Reports the widget's height. Within a step the widget only grows, so that the text below it does not jump when pods
 * are added and removed.
 */
function measure() {
  const layout = `${byId("story").dataset.step} ${innerWidth}`;
  if (layout !== step) widget.style.minHeight = "";
  step = layout;
  const height = Math.ceil(widget.getBoundingClientRect().height);
  widget.style.minHeight = `${height}px`;
  if (introduced) postToHost({ type: "size", height });
}

addEventListener("message", async ({ source, origin, data }) => {
  if (source !== parent || origin !== host) return;
  setTheme(data?.theme);
  if (data?.manifests instanceof Blob) {
    const reader = new FileReader();
    reader.readAsDataURL(data.manifests);
    await new Promise((resolve) => reader.addEventListener("loadend", resolve));
    manifests = String(reader.result).split(",").at(-1) ?? "";
  }
  introduced = true;
  measure();
});

document.addEventListener("click", (click) => {
  const link = closest(click.target, "a[href]");
  if (link instanceof HTMLAnchorElement) Object.assign(link, { target: "_blank", rel: "noopener" });
});

setTheme(settings.get("theme"));
if (host) {
  document.documentElement.classList.add("sized");
  // A change of size inside the observer's own callback would be reported as a loop.
  new ResizeObserver(() => requestAnimationFrame(measure)).observe(widget);
}
startLesson({
  // Scrolling past the widget with a finger, or moving through it with Tab, does not start a cluster.
  touched: new Promise((resolve) => {
    for (const input of ["click", "submit", "pointerup"]) {
      addEventListener(input, ({ target }) => closest(target, "#exit") || resolve(undefined), { capture: true });
    }
    addEventListener("keydown", ({ key }) => key.startsWith("Arrow") && resolve(undefined), { capture: true });
  }),
  connected(transmit) {
    if (manifests) transmit({ manifests });
    const starting = document.activeElement?.id === "start";
    widget.classList.remove("untouched");
    if (starting) byId("title").focus({ preventScroll: true });
  },
  updated() {
    keepPlace();
    if (host && byId("story").dataset.step !== step.split(" ")[0]) measure();
    if (completed || !byId("exit").hasAttribute("data-complete")) return;
    completed = true;
    postToHost({ type: "complete" });
  },
});
postToHost({ type: "hello" });
