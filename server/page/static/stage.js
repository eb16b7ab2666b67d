// The picture, the outlines on it, and dragging a box. Coordinates are the picture's pixels.

const COLOURS = ["#3ddc97", "#ffb454", "#62b6ff", "#ff7eb6", "#c3a6ff", "#f2e863"];
const SMALLEST_DRAG = 8; // CSS pixels; anything less is a click

export const colourOf = (id) => COLOURS[id % COLOURS.length];

export const cornersOf = ({ x, y, width, height }) =>
  [{ x, y }, { x: x + width, y }, { x: x + width, y: y + height }, { x, y: y + height }];

export class Stage {
  #canvas;
  #image;
  #outlines = [];
  #drag;

  /** onDrag() is called when a drag starts, and onBox(region or null) when it ends. */
  constructor(canvas, { onDrag, onBox }) {
    this.#canvas = canvas;
    canvas.onpointerdown = (event) => {
      if (event.button !== 0 || !event.isPrimary) return;
      canvas.setPointerCapture(event.pointerId);
      this.#drag = { from: this.#position(event), to: this.#position(event) };
      onDrag?.();
    };
    canvas.onpointermove = (event) => {
      if (!this.#drag || !event.isPrimary) return;
      this.#drag.to = this.#position(event);
      this.#draw();
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      if (!this.#drag || !event.isPrimary) return;
      const region = this.#dragged();
      const large = Math.min(region.width, region.height) >= SMALLEST_DRAG * this.#image.width / canvas.clientWidth;
      this.#drag = null;
      this.#draw();
      onBox(large && event.type === "pointerup" ? region : null);
    };
    new ResizeObserver(() => this.#draw()).observe(canvas);
  }

  /** Shows an image with outlines, each {id, corners, state}. */
  show(image, outlines) {
    this.#image = image;
    this.#outlines = outlines;
    this.#canvas.hidden = false;
    this.#draw();
  }

  #position({ clientX, clientY }) {
    const { left, top, width, height } = this.#canvas.getBoundingClientRect();
    const clamp = (share) => Math.min(1, Math.max(0, share));
    return { x: clamp((clientX - left) / width) * this.#image.width, y: clamp((clientY - top) / height) * this.#image.height };
  }

  #dragged() {
    const { from, to } = this.#drag;
    return { x: Math.min(from.x, to.x), y: Math.min(from.y, to.y), width: Math.abs(to.x - from.x), height: Math.abs(to.y - from.y) };
  }

  #draw() {
    const canvas = this.#canvas, image = this.#image;
    if (!image) return;
    canvas.style.setProperty("--aspect", image.width / image.height);
    canvas.style.aspectRatio = image.width / image.height;
    // The canvas has the screen's resolution, so that outlines are sharp over a small picture.
    const width = Math.round(canvas.clientWidth * devicePixelRatio), height = Math.round(width * image.height / image.width);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const pen = canvas.getContext("2d", { alpha: false });
    pen.resetTransform();
    pen.drawImage(image, 0, 0, width, height);

    pen.scale(devicePixelRatio, devicePixelRatio);
    const zoom = canvas.clientWidth / image.width;
    const onScreen = (corners) => corners.map(({ x, y }) => ({ x: x * zoom, y: y * zoom }));
    for (const { id, corners, state } of this.#outlines) {
      const doubtful = state === "lost" || state === "uncertain";
      pen.globalAlpha = state === "lost" ? 0.55 : 1;
      outline(pen, onScreen(corners), colourOf(id), doubtful);
      label(pen, onScreen(corners)[0], colourOf(id), doubtful ? `${id} ${state}` : `${id}`);
    }
    pen.globalAlpha = 1;
    if (this.#drag) outline(pen, onScreen(cornersOf(this.#dragged())), "#fff", true);
  }
}

function outline(pen, corners, colour, dashed) {
  pen.beginPath();
  corners.forEach(({ x, y }) => pen.lineTo(x, y));
  pen.closePath();
  pen.setLineDash(dashed ? [7, 6] : []);
  Object.assign(pen, { lineJoin: "round", strokeStyle: "#0008", lineWidth: 5 }).stroke();
  Object.assign(pen, { strokeStyle: colour, lineWidth: 2.5 }).stroke();
}

function label(pen, { x, y }, colour, text) {
  Object.assign(pen, { font: "600 13px system-ui, sans-serif", textAlign: "center", textBaseline: "middle", fillStyle: colour });
  const width = pen.measureText(text).width + 13;
  pen.beginPath();
  pen.roundRect(x - 10, y - 10, width, 20, 6);
  pen.fill();
  pen.fillStyle = "#0e1116";
  pen.fillText(text, x - 10 + width / 2, y + 1);
}
