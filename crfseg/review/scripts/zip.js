// A Word or EPUB source is its text parts joined by NUL. This puts them back into their zip.

const CRC_TABLE = Array.from({ length: 256 }, (_, byte) => {
  for (let bit = 0; bit < 8; bit++) byte = byte & 1 ? 0xedb88320 ^ (byte >>> 1) : byte >>> 1;
  return byte;
});

export function asFile(source, result, archive) {
  if (!archive) return result;
  const [before, parts] = [source.split("\0"), result.split("\0")];
  const encoder = new TextEncoder();
  const [entries, directory] = [[], []];
  let offset = 0;
  for (const { name, part, base64 } of archive) {
    const path = encoder.encode(name);
    const isAsItWas = base64 !== undefined && parts[part] === before[part];
    const data = isAsItWas ? Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)) : encoder.encode(parts[part]);
    const crc = ~data.reduce((sum, byte) => CRC_TABLE[(sum ^ byte) & 255] ^ (sum >>> 8), -1);
    // Version 2.0, a UTF-8 name, no compression, 1 January 1980.
    const shared = [short(20, 0x800, 0, 0, 0x21), long(crc, data.length, data.length), short(path.length, 0)];
    entries.push(long(0x04034b50), ...shared, path, data);
    directory.push(long(0x02014b50), short(20), ...shared, short(0, 0, 0), long(0, offset), path);
    offset += 30 + path.length + data.length;
  }
  const end = [long(0x06054b50), short(0, 0, archive.length, archive.length), long(new Blob(directory).size, offset), short(0)];
  return new Blob([...entries, ...directory, ...end]);
}

function short(...values) {
  return Uint8Array.from(values.flatMap((value) => [value, value >>> 8]));
}

function long(...values) {
  return short(...values.flatMap((value) => [value, value >>> 16]));
}
