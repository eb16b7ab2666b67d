// One Track stream over a WebSocket. Every request gets one result, in order.

import * as wire from "./wire.js";

export class Stream {
  #socket;
  #sent; // resolves when every earlier request has gone out
  #waiting = [];

  /**
   * onResult(result, frame) gets each eigentrack.v1.Result with its request's
   * frame. onEnd(error) gets an eigentrack.v1.Error unless close ended the stream.
   */
  constructor(token, onResult, onEnd) {
    const url = new URL("track", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const socket = this.#socket = new WebSocket(url);
    this.#sent = new Promise((resolve) => { socket.onopen = resolve; }).then(() => socket.send(JSON.stringify({ token })));

    let error = { message: "The connection to the server was lost. Press Play to try again." };
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.error) error = message.error;
      if (message.result) onResult(message.result, this.#waiting.shift());
    };
    socket.onclose = () => onEnd(error);
  }

  /** The number of requests that have no result yet. */
  get inFlight() { return this.#waiting.length; }

  /** Sends a Frame, or null, with commands from wire.js. */
  send(frame, commands) {
    this.#waiting.push(frame);
    this.#sent = Promise.all([frame?.jpeg(), this.#sent]).then(([jpeg]) => {
      if (this.#socket.readyState === WebSocket.OPEN) {
        this.#socket.send(wire.request(frame && { jpeg, seconds: frame.seconds }, commands));
      }
    });
  }

  close() {
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
  }
}
