// Lets the user of `eigentrack track` draw its boxes on the first frame.

import { cornersOf, Stage } from "./stage.js";

const [canvas, start, undo, hint] = ["stage", "start", "undo", "hint"].map((id) => document.getElementById(id));
const image = await createImageBitmap(await (await fetch("first.jpg")).blob());
const regions = [];

const stage = new Stage(canvas, {
  onBox(region) {
    if (region) regions.push(region);
    show();
  },
});

function show() {
  stage.show(image, regions.map((region, id) => ({ id, corners: cornersOf(region) })));
  start.disabled = undo.disabled = regions.length === 0;
}

undo.onclick = () => {
  regions.pop();
  show();
};

start.onclick = async () => {
  start.disabled = undo.disabled = canvas.inert = true;
  const body = JSON.stringify(regions.map(({ x, y, width, height }) => [x, y, width, height].map(Math.round)));
  const response = await fetch("regions", { method: "POST", body }).catch(() => null);
  hint.textContent = response?.ok ? "Tracking has started in your terminal. You can close this tab."
    : "The command is no longer waiting. Run it again.";
};

show();
