import { BinaryReader } from "@bufbuild/protobuf/wire";
import { Metadata, type ServiceError, status } from "@grpc/grpc-js";

import { Error as Refusal, Reason } from "./gen/eigentrack/v1/common.js";

/** A refusal by the server, or a call that failed. */
export class EigentrackError extends Error {
  override readonly name = "EigentrackError";

  /**
   * @param reason A name from {@link Reason}, such as "BAD_IMAGE", or else a gRPC status code, such as "UNAVAILABLE".
   * @param field The field or limit at fault. It, `given` and `allowed` may be empty.
   */
  constructor(message: string, readonly reason: string, readonly field = "", readonly given = "", readonly allowed = "") {
    super(message);
  }
}

/** Returns the error for a refusal. */
export function fromRefusal({ message, reason, field, given, allowed }: Refusal): EigentrackError {
  return new EigentrackError(message, Reason[reason] ?? "UNSPECIFIED", field, given, allowed);
}

/** Returns a failed call's error as an EigentrackError, and any other as it is. */
export function translate(failure: unknown): Error {
  const { code, details, metadata } = failure as Partial<ServiceError>;
  if (code === undefined || !(metadata instanceof Metadata)) return failure as Error;
  // google.rpc.Status holds its details in field 3, each an Any of a type (1) and a value (2).
  for (const encoded of metadata.get("grpc-status-details-bin")) {
    for (const detail of fields(encoded as Buffer, 3)) {
      const [[type], [value]] = [fields(detail, 1), fields(detail, 2)];
      if (value && new TextDecoder().decode(type).endsWith("/eigentrack.v1.Error")) {
        return fromRefusal(Refusal.decode(value));
      }
    }
  }
  const advice = "no server answers; start `eigentrack serve`, or check the address and TLS settings";
  return new EigentrackError(code === status.UNAVAILABLE ? `${advice} (${details})` : `${details}`, status[code]);
}

function fields(message: Uint8Array, wanted: number): Uint8Array[] {
  const found = [];
  for (const reader = new BinaryReader(message); reader.pos < reader.len;) {
    const [number, type] = reader.tag();
    if (number === wanted) found.push(reader.bytes());
    else reader.skip(type);
  }
  return found;
}
