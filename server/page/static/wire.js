// Writes an eigentrack.v1.TrackRequest in protobuf's binary form, which carries
// a JPEG without base64. Field numbers are those of tracker.proto and
// common.proto. Each helper returns a list of byte arrays.

const MODE_LIVE = 2;

function varint(value) {
  const bytes = [];
  for (; value > 127; value = Math.floor(value / 128)) bytes.push(value % 128 + 128);
  return Uint8Array.of(...bytes, value);
}

const unsigned = (field, value) => [varint(8 * field), varint(value)];

function double(field, value) {
  const bytes = new DataView(new ArrayBuffer(8));
  bytes.setFloat64(0, value, true);
  return [varint(8 * field + 1), new Uint8Array(bytes.buffer)];
}

function nested(field, ...fields) {
  const parts = fields.flat();
  return [varint(8 * field + 2), varint(parts.reduce((sum, part) => sum + part.byteLength, 0)), ...parts];
}

const regionField = ({ x, y, width, height, degrees = 0 }) =>
  nested(1, ...[x, y, width, height, degrees].map((value, i) => double(i + 1, value)));

const command = (target, action) => nested(2, unsigned(1, target), action);

export const add = (target, region, { preset, bank }) =>
  command(target, nested(2, regionField(region), nested(2, unsigned(1, preset), bank ? nested(2, unsigned(1, bank)) : [])));
export const correct = (target, region) => command(target, nested(3, regionField(region)));
export const remove = (target) => command(target, nested(4));
export const appearance = (target) => command(target, nested(6));

/** Returns the bytes of a live-mode request. frame is {jpeg: Uint8Array, seconds}, or null. */
export function request(frame, commands) {
  const frameField = frame ? nested(1, nested(2, nested(1, [frame.jpeg])), unsigned(3, Math.round(frame.seconds * 1e9))) : [];
  const parts = [...frameField, ...commands.flat(), ...unsigned(3, MODE_LIVE)];
  const bytes = new Uint8Array(parts.reduce((sum, part) => sum + part.byteLength, 0));
  let offset = 0;
  for (const part of parts) {
    bytes.set(part, offset);
    offset += part.byteLength;
  }
  return bytes;
}
