// Video sources. Each has play(), pause() and close(), and calls
// sink.frame(Frame) for a new picture if sink.ready().

/** One picture, with its JPEG made on first use. */
class Frame {
  #encode;
  #jpeg;

  constructor(image, seconds, encode) {
    Object.assign(this, { image, seconds, taken: performance.now() });
    this.#encode = encode;
  }

  jpeg() {
    return this.#jpeg ??= this.#encode().then(async (blob) => new Uint8Array(await blob.arrayBuffer()));
  }
}

// More canvases than frames in flight, so that one is free when its turn comes.
const CANVASES = 8;

/** A camera or a file, played by a video element. */
class VideoSource {
  #canvases = Array.from({ length: CANVASES }, () => new OffscreenCanvas(1, 1));
  #count = 0;

  constructor(sink) {
    this.sink = sink;
    this.video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
    const onFrame = (now) => {
      if (sink.ready()) this.capture(now);
      this.callback = this.video.requestVideoFrameCallback(onFrame);
    };
    this.callback = this.video.requestVideoFrameCallback(onFrame);
  }

  capture(now) {
    const { video, sink } = this;
    const canvas = this.#canvases[this.#count++ % CANVASES];
    const scale = Math.min(1, sink.longestSide() / Math.max(video.videoWidth, video.videoHeight));
    const width = Math.round(video.videoWidth * scale), height = Math.round(video.videoHeight * scale);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    canvas.getContext("2d", { alpha: false }).drawImage(video, 0, 0, width, height);
    const encode = () => canvas.convertToBlob({ type: "image/jpeg", quality: sink.quality() });
    sink.frame(new Frame(canvas, video.srcObject ? now / 1000 : video.currentTime, encode));
  }

  play() { return this.video.play(); }

  pause() { this.video.pause(); }

  close() {
    this.video.cancelVideoFrameCallback(this.callback);
    this.video.srcObject?.getTracks().forEach((track) => track.stop());
    URL.revokeObjectURL(this.video.src);
    this.video.onerror = this.video.onended = this.video.onseeked = null;
    this.pause();
  }
}

const CAMERA_PROBLEMS = {
  NotAllowedError: "The browser was not allowed to use the camera. Allow it in the address bar, then try again.",
  NotFoundError: "No camera was found.",
  NotReadableError: "The camera could not be started. Another program may be using it.",
};

export async function openCamera(sink, facingMode) {
  if (!navigator.mediaDevices) throw new Error("Browsers offer the camera only over HTTPS or on localhost.");
  const media = await navigator.mediaDevices.getUserMedia({ video: { facingMode, width: 1280, height: 720, resizeMode: "none" } })
    .catch((error) => { throw new Error(CAMERA_PROBLEMS[error.name] ?? error.message); });
  const source = new VideoSource(sink);
  source.video.srcObject = media;
  media.getVideoTracks()[0].onended = () => sink.ended("The camera was disconnected.");
  const cameras = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput");
  return Object.assign(source, { live: true, canFlip: cameras.length > 1 });
}

export async function openFile(sink, file) {
  const source = new VideoSource(sink);
  const { video } = source;
  video.src = URL.createObjectURL(file);
  await new Promise((resolve) => { video.onloadedmetadata = video.onerror = resolve; });
  if (!video.videoWidth) {
    source.close();
    throw new Error(`This browser cannot play ${file.name}. Convert it to MP4 (H.264), or use “eigentrack track”, which reads any format.`);
  }
  video.onended = () => sink.ended();
  video.onerror = () => sink.ended(`${file.name} is damaged from here on.`);
  video.ontimeupdate = () => sink.progress(video.currentTime / video.duration);
  video.onseeked = () => { if (sink.ready()) source.capture(); };
  video.currentTime = 0; // brings the first frame without playing
  if (Number.isFinite(video.duration)) source.seek = (share) => { video.currentTime = share * video.duration; };
  return source;
}

/** The server's own clip, which loops. Its frames arrive as JPEGs and are sent back as they are. */
export async function openDemo(sink) {
  const clip = await (await fetch("demo/clip.json")).json();
  const files = [];
  const file = (index) => files[index % clip.frames] ??= fetch(`demo/${index % clip.frames}`).then((response) => response.blob());
  let index = 0, run = 0;

  async function loop(thisRun) {
    for (let due = performance.now(); ; index++) {
      for (let ahead = 1; ahead <= 6; ahead++) file(index + ahead).catch(() => {});
      const jpeg = await file(index), image = await createImageBitmap(jpeg);
      await new Promise((resolve) => setTimeout(resolve, due - performance.now()));
      if (run !== thisRun) return;
      due = Math.max(due + 1000 / clip.rate, performance.now());
      if (sink.ready()) sink.frame(new Frame(image, index / clip.rate, async () => jpeg));
    }
  }

  const pause = () => { run++; };
  const play = async () => {
    loop(++run).catch(() => {
      files.length = 0;
      sink.ended("The demo clip could not be fetched. Press Play to try again.");
    });
  };
  return { play, pause, close: pause, region: clip.region };
}
