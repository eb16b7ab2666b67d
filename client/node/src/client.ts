import { createHash, X509Certificate } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import tls from "node:tls";

import { type ChannelCredentials, type ClientOptions, credentials, Metadata } from "@grpc/grpc-js";

import { EigentrackError } from "./errors.js";
import { MatcherServiceClient } from "./gen/eigentrack/v1/matcher.js";
import { TrackerServiceClient } from "./gen/eigentrack/v1/tracker.js";
import { Matcher } from "./matcher.js";
import { Stream } from "./stream.js";

/** An absent option is read from the variable that the `eigentrack` command reads. */
export interface ConnectOptions {
  /** HOST:PORT; EIGENTRACK_SERVER, or else 127.0.0.1:7447. */
  address?: string;
  /** The server's token; EIGENTRACK_TOKEN. */
  token?: string;
  /** The "sha256:…" that `serve` prints for a certificate it made; EIGENTRACK_PIN. */
  pin?: string;
  /** A PEM file of certificates to trust instead of the usual ones; EIGENTRACK_CA. */
  ca?: string;
  /** This client's PEM certificate file, for mutual TLS; EIGENTRACK_CERT. */
  cert?: string;
  /** Its private key's file; EIGENTRACK_KEY. */
  key?: string;
  /** Allows a connection beyond loopback without TLS. */
  plaintext?: boolean;
}

/** Connects to a server, with TLS if its address is not loopback or a certificate is named. */
export async function connect(options: ConnectOptions = {}): Promise<Client> {
  const { env } = process;
  const {
    address = env.EIGENTRACK_SERVER || "127.0.0.1:7447",
    token = env.EIGENTRACK_TOKEN,
    pin = env.EIGENTRACK_PIN,
    ca = env.EIGENTRACK_CA,
    cert = env.EIGENTRACK_CERT,
    key = env.EIGENTRACK_KEY,
    plaintext = false,
  } = options;
  const [, host, port] = /^\[?([^/]+?)\]?:(\d+)$/.exec(address) ?? [];
  if (!host) throw new TypeError(`the address is "${address}"; write HOST:PORT, such as 127.0.0.1:7447`);
  if (!cert !== !key) throw new TypeError("mutual TLS needs both cert and key");
  if (plaintext && (pin || ca || cert)) throw new TypeError("plaintext cannot be used with pin, ca or cert");

  const loopback = /^(localhost|::1|127(\.\d+){3})$/i.test(host);
  // Pings notice a link that stalls without closing. Retries would keep a copy of each request.
  const channel: ClientOptions = { "grpc.keepalive_time_ms": 10_000, "grpc.enable_retries": 0 };
  if (loopback) channel["grpc.enable_http_proxy"] = 0;
  if (plaintext || (loopback && !pin && !ca && !cert)) {
    return new Client(address, credentials.createInsecure(), channel, token);
  }
  const [roots, privateKey, chain] = await Promise.all([ca, key, cert].map(async (file) => file ? readFile(file) : null));
  // The pin stands for the name, and every certificate that `serve` makes has this one.
  if (pin) channel["grpc.ssl_target_name_override"] = "localhost";
  const trusted = pin ? await pinnedCertificate(host, Number(port), pin) : roots;
  return new Client(address, credentials.createSsl(trusted, privateKey, chain), channel, token);
}

/** Fetches the server's certificate, to be trusted alone, if it has the pinned fingerprint. */
async function pinnedCertificate(host: string, port: number, pin: string): Promise<Buffer> {
  const socket = tls.connect({ host, port, rejectUnauthorized: false }); // nothing is sent on it
  try {
    await once(socket, "secureConnect", { signal: AbortSignal.timeout(10_000) }).catch((failure: Error) => {
      throw new EigentrackError(`no TLS server answers at ${host}:${port}: ${failure.message}`, "UNAVAILABLE");
    });
    const { raw } = socket.getPeerCertificate();
    const found = `sha256:${createHash("sha256").update(raw).digest("hex")}`;
    if (found !== pin.trim().toLowerCase()) {
      throw new EigentrackError(`the server's certificate is ${found}, not the pinned ${pin}`, "UNAUTHENTICATED");
    }
    return Buffer.from(new X509Certificate(raw).toString());
  } finally {
    socket.destroy();
  }
}

/** A connection to a server, which any number of streams can share; made by {@link connect}. */
export class Client {
  /** Finds and classifies patterns in still images, and manages models. */
  readonly matcher: Matcher;
  readonly #tracker: TrackerServiceClient;
  readonly #metadata = new Metadata();

  constructor(address: string, security: ChannelCredentials, options: ClientOptions, token?: string) {
    if (token) this.#metadata.set("authorization", `Bearer ${token.trim()}`);
    this.#tracker = new TrackerServiceClient(address, security, options);
    const shared = { channelOverride: this.#tracker.getChannel() };
    this.matcher = new Matcher(new MatcherServiceClient(address, security, shared), this.#metadata);
  }

  /** Starts a stream. In a live one, the newest frame wins when they come too fast. */
  track({ live = false }: { live?: boolean } = {}): Stream {
    return new Stream(() => this.#tracker.track(this.#metadata), live);
  }

  /** Closes the connection once its streams have been closed. */
  close(): void {
    this.#tracker.close();
  }
}
