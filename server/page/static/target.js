// One target: its latest estimate and its card in the list.

import { colourOf, cornersOf } from "./stage.js";

const EIGENIMAGES_SHOWN = 8;

export class Target {
  #card = document.querySelector("#card").content.firstElementChild.cloneNode(true);

  constructor(id, region, config, { onCorrect, onRemove }) {
    Object.assign(this, { id, config, corners: cornersOf(region), state: "tracking" });
    this.#card.style.setProperty("--colour", colourOf(id));
    this.#part("h3").textContent = id;
    this.#part(".correct").onclick = onCorrect;
    this.#part(".remove").onclick = onRemove;
    for (let i = 0; i < EIGENIMAGES_SHOWN; i++) this.#part(".eigenimages").append(document.createElement("canvas"));
    document.querySelector("#targets").append(this.#card);
  }

  #part(selector) { return this.#card.querySelector(selector); }

  /** The turned box nearest to the outline. */
  get region() {
    const [a, b, c, d] = this.corners;
    const width = Math.hypot(b.x - a.x, b.y - a.y), height = Math.hypot(d.x - a.x, d.y - a.y);
    const degrees = Math.atan2(b.y - a.y, b.x - a.x) * 180 / Math.PI;
    return { x: (a.x + c.x - width) / 2, y: (a.y + c.y - height) / 2, width, height, degrees };
  }

  set correcting(on) { this.#part(".correct").setAttribute("aria-pressed", on); }

  /** Takes an eigentrack.v1.Estimate. */
  update({ state, confidence, corners }) {
    Object.assign(this, { corners, started: true });
    this.state = state.replace("TARGET_STATE_", "").toLowerCase();
    this.#card.dataset.state = this.#part(".state").textContent = this.state;
    this.#part("progress").value = confidence;
    this.#part("output").textContent = `${Math.round(100 * confidence)}%`;
  }

  /** Takes an eigentrack.v1.Appearance. */
  learned({ mean, eigenimages }) {
    paint(this.#part(".mean"), mean);
    [...this.#part(".eigenimages").children].forEach((canvas, i) => paint(canvas, eigenimages[i]));
  }

  remove() { this.#card.remove(); }
}

/** Fills a canvas with a GRAY8 image, or clears it. */
function paint(canvas, { width = 1, height = 1, data = "" } = {}) {
  Object.assign(canvas, { width, height });
  const pixels = new ImageData(width, height);
  Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0)).forEach((grey, i) => pixels.data.set([grey, grey, grey, 255], 4 * i));
  canvas.getContext("2d").putImageData(pixels, 0, 0);
}
