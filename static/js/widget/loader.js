// Defines the element <oplab-lesson>. It shows a frame of /embed/…, and shows its own content until that frame has
// answered. This is a plain script that uses no cookie or storage, and writes no HTML or style sheet, so a strict
// content security policy allows it.
(() => {
  const TAG = "oplab-lesson";
  const MAX_MANIFEST_BYTES = 2 << 20;
  if (customElements.get(TAG) || !(document.currentScript instanceof HTMLScriptElement)) return;
  const { href: site, origin: lab } = new URL(".", document.currentScript.src);

  const pixel = document.createElement("canvas").getContext("2d", { willReadFrequently: true });

  /**
   * Guesses the host page's theme. Sites switch themes in many ways, but a dark theme always has light text.
   * @param {HTMLElement} element
   */
  function themeAround(element) {
    if (!pixel) return "light";
    pixel.clearRect(0, 0, 1, 1);
    pixel.fillStyle = getComputedStyle(element).color;
    pixel.fillRect(0, 0, 1, 1);
    const [red = 0, green = 0, blue = 0] = pixel.getImageData(0, 0, 1, 1).data;
    return 0.3 * red + 0.59 * green + 0.11 * blue > 140 ? "dark" : "light";
  }

  /**
   * Returns a block's text, without the indentation that comes from the surrounding HTML.
   * @param {Element} block
   */
  function textOf(block) {
    const copy = /** @type {Element} */ (block.cloneNode(true));
    for (const lineEnd of copy.querySelectorAll("br")) lineEnd.replaceWith("\n");
    const text = copy.textContent ?? "";
    const margin = text.match(/^[ \t]*(?=\S)/m)?.[0] ?? "";
    return text.replace(new RegExp(`^${margin}`, "gm"), "");
  }

  class Lesson extends HTMLElement {
    static observedAttributes = ["lesson", "step", "src", "theme"];

    #fallback = document.createElement("slot");
    #root = this.attachShadow({ mode: "open" });
    /** @type {HTMLIFrameElement | undefined} */
    #frame;
    #stop = () => {};

    connectedCallback() {
      const frame = document.createElement("iframe");
      const lesson = this.getAttribute("lesson");
      const path = [lesson, lesson && this.getAttribute("step")].flatMap((id) =>
        id ? `/${encodeURIComponent(id)}` : [],
      );
      const place = history.state?.[this.#placeKey()];
      frame.src = `${site}embed${path.join("")}?host=${encodeURIComponent(origin)}${place ? `&${place}` : ""}`;
      frame.title = this.title || `Operator Lab: ${this.getAttribute("step") || lesson || "playground"}`;
      Object.assign(frame.style, {
        display: "block",
        width: "100%",
        height: "0",
        border: "0",
        borderRadius: "16px",
        visibility: "hidden",
      });
      this.#frame = frame;
      this.#fallback.hidden = false;
      this.#root.replaceChildren(this.#fallback, frame);
      if (!lesson && this.getAttribute("step")) return this.#fail('The element has a "step", but no "lesson".');

      const listening = new AbortController();
      const { signal } = listening;
      // Some sites fade from one theme to the other.
      const retheme = () => [0, 500].map((delay) => setTimeout(() => this.#retheme(), delay));
      const themes = new MutationObserver(retheme);
      for (let at = this.parentElement; at; at = at.parentElement) themes.observe(at, { attributes: true });
      matchMedia("(prefers-color-scheme: dark)").addEventListener("change", retheme, { signal });
      addEventListener("message", (message) => this.#onMessage(message), { signal });
      this.#stop = () => {
        listening.abort();
        themes.disconnect();
      };
    }

    disconnectedCallback() {
      this.#stop();
      this.#frame?.remove();
      this.#frame = undefined;
    }

    /**
     * A single-page site may keep the element and change what it shows.
     * @param {string} name
     * @param {string | null} was
     * @param {string | null} is
     */
    attributeChangedCallback(name, was, is) {
      if (!this.#frame || was === is) return;
      if (name === "theme") return this.#retheme();
      this.disconnectedCallback();
      this.connectedCallback();
    }

    /** @param {MessageEvent} message */
    async #onMessage({ source, origin, data }) {
      const frame = this.#frame;
      if (!frame || source !== frame.contentWindow || origin !== lab) return;
      if (data.type === "hello") {
        try {
          frame.contentWindow?.postMessage({ theme: this.#theme(), manifests: await this.#manifests() }, lab);
        } catch (error) {
          this.#fail(`The manifests could not be read: ${/** @type {Error} */ (error).message}.`);
        }
      } else if (data.type === "size") {
        Object.assign(frame.style, { height: `${data.height}px`, visibility: "" });
        this.#fallback.hidden = true;
      } else if (data.type === "problem") {
        this.#fail(data.message);
      } else if (data.type === "place") {
        // The page's history entry survives a reload. A site's router may keep its own keys in the same state.
        const state = history.state ?? {};
        if (state.constructor === Object) history.replaceState({ ...state, [this.#placeKey()]: data.place }, "");
      } else if (data.type === "complete") {
        const detail = { lesson: this.getAttribute("lesson"), step: this.getAttribute("step") };
        this.dispatchEvent(new CustomEvent("oplab-complete", { bubbles: true, composed: true, detail }));
      }
    }

    /**
     * Shows the reason below the element's own content, for the readers and for the page's author.
     * @param {string} reason
     */
    #fail(reason) {
      const problem = document.createElement("p");
      problem.textContent = `Operator Lab cannot show this lesson. ${reason}`;
      this.#fallback.hidden = false;
      this.#root.replaceChildren(this.#fallback, problem);
    }

    /** Returns a key that distinguishes this element from the other lessons on the page. */
    #placeKey() {
      const position = [...document.querySelectorAll(TAG)].indexOf(this);
      return [TAG, position, this.getAttribute("lesson"), this.getAttribute("step")].join(" ");
    }

    #theme() {
      const theme = this.getAttribute("theme");
      return theme === "light" || theme === "dark" ? theme : themeAround(this);
    }

    #retheme() {
      if (this.#fallback.hidden) this.#frame?.contentWindow?.postMessage({ theme: this.#theme() }, lab);
    }

    async #manifests() {
      if (this.getAttribute("lesson")) return undefined;
      const src = this.getAttribute("src");
      const response = src ? await fetch(src) : undefined;
      if (response && !response.ok) throw new Error(`${src} gave status ${response.status}`);
      const inside = [...this.querySelectorAll('script[type$="yaml"], pre')].map(textOf).join("\n---\n");
      const manifests = (await response?.blob()) ?? new Blob([inside]);
      if (manifests.size > MAX_MANIFEST_BYTES) throw new Error("they are more than 2 MiB, which is the limit");
      return manifests;
    }
  }

  customElements.define(TAG, Lesson);
})();
