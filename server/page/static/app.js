// Joins the page's controls to a source and a session.

import { Session } from "./session.js";
import { openCamera, openDemo, openFile } from "./sources.js";
import { Stage } from "./stage.js";

const element = (id) => document.getElementById(id);

let source, session, playing = false, facing = "environment", opening = 0;

// A fragment is never sent to a server, so it is where a link can carry the token.
function takeToken() {
  const [, token] = location.hash.match(/^#token=(.+)/) ?? [];
  if (!token) return;
  sessionStorage.setItem("token", decodeURIComponent(token));
  history.replaceState(null, "", location.pathname);
}

function notify(message) {
  Object.assign(element("notice"), { textContent: message ?? "", hidden: !message });
}

function showHint() {
  element("hint").textContent = session.correcting ? `Drag a box round where target ${session.correcting.id} really is.`
    : session.size > 0 ? "Drag another box to add a target." : "Drag a box round what you want to track.";
}

function setPlaying(on) {
  playing = on;
  element("play").textContent = on ? "Pause" : "Play";
  if (!on) {
    source?.pause();
    return;
  }
  source?.play().catch((error) => {
    if (error.name !== "AbortError") stop(error.message); // AbortError: paused before it began
  });
}

function stop(message) {
  setPlaying(false);
  notify(message);
}

const stage = new Stage(element("stage"), {
  // A recording waits for the drag. A camera cannot, so its box applies to the frame shown at release.
  onDrag() { if (!source?.live) source?.pause(); },
  onBox(region) {
    if (region && source) {
      notify();
      session.box(region);
      playing ||= source.waiting;
      source.waiting = false;
    }
    setPlaying(playing);
  },
});

const host = {
  token: () => sessionStorage.getItem("token") ?? "",
  config: () => ({ preset: Number(element("preset").value), bank: Number(element("bank").value) }),
  changed: showHint,
  refused: notify,
  ended({ reason, message }) {
    if (reason === "REASON_IDLE") return; // the next frame reconnects
    stop(message);
    if (reason === "REASON_UNAUTHENTICATED" && !element("login").open) element("login").showModal();
  },
};

const sink = {
  ready: () => session?.ready,
  frame(frame) {
    session.push(frame);
    if (source.region) session.box(source.region); // the demo starts with its target chosen
    source.region = null;
  },
  longestSide: () => Number(element("size").value),
  quality: () => Number(element("quality").value),
  progress(share) { element("seek").value = share; },
  ended: stop,
};

async function choose(button, open) {
  const turn = ++opening;
  source?.close(); // first, because a phone opens one camera at a time
  session?.close();
  source = session = null;
  element("stage").hidden = element("transport").hidden = true;
  element("welcome").hidden = false;
  for (const id of ["camera", "file", "demo"]) element(id).setAttribute("aria-pressed", id === button);
  notify();
  try {
    const opened = await open();
    if (turn !== opening) {
      opened.close();
      return;
    }
    source = opened;
  } catch (error) {
    element(button).setAttribute("aria-pressed", false);
    notify(error.message);
    return;
  }
  session = new Session(stage, host);
  element("welcome").hidden = true;
  element("transport").hidden = false;
  element("flip").hidden = !source.canFlip;
  element("seek").hidden = !source.seek;
  showHint();
  source.waiting = button === "file"; // on its first frame, for a box
  setPlaying(!source.waiting);
}

element("demo").onclick = element("try").onclick = () => choose("demo", () => openDemo(sink));
element("camera").onclick = () => choose("camera", () => openCamera(sink, facing));
element("flip").onclick = () => {
  facing = facing === "user" ? "environment" : "user";
  element("camera").click();
};
element("file").onclick = () => element("chooser").click();
element("chooser").onchange = ({ target }) => {
  const [file] = target.files;
  if (file) choose("file", () => openFile(sink, file));
  target.value = "";
};
element("play").onclick = () => {
  notify();
  source.waiting = false;
  setPlaying(!playing);
};
element("seek").oninput = ({ target }) => source.seek(Number(target.value));
element("login").onsubmit = () => {
  sessionStorage.setItem("token", element("token").value.trim());
  element("play").click();
};
addEventListener("hashchange", takeToken);
takeToken();
