// Packs a folder's files into one uncompressed zip, which is one upload and keeps their paths.

/** What a zip without the Zip64 extension holds. */
const [MAX_FILES, MAX_BYTES] = [65_534, 2 ** 32 - 2 ** 25];
const READS_AT_ONCE = 64;
const UTF8_NAMES = 0x800;
/** 1 January 1980, where a zip's dates begin. */
const DATE = 0x21;

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

/** @param {Uint8Array} bytes */
function crc32(bytes) {
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) crc = (crc >>> 8) ^ CRC_TABLE[(crc ^ bytes[at]) & 0xff];
  return ~crc;
}

/** @param {number} value */
const u16 = (value) => [value & 0xff, (value >>> 8) & 0xff];
/** @param {number} value */
const u32 = (value) => [...u16(value), ...u16(value >>> 16)];

/**
 * @param {string} name
 * @param {{path: string, file: File}[]} entries
 */
export async function zip(name, entries) {
  if (entries.length > MAX_FILES || entries.reduce((sum, { file }) => sum + file.size, 0) > MAX_BYTES) {
    throw new Error("The page packs up to 65,534 files and 4 GB. Zip this folder yourself, and drop the zip.");
  }
  /** @type {Uint8Array<ArrayBuffer>[][]} */
  const [body, directory] = [[], []];
  let offset = 0;
  for (let start = 0; start < entries.length; start += READS_AT_ONCE) {
    const batch = entries.slice(start, start + READS_AT_ONCE);
    const buffers = await Promise.all(batch.map(({ file }) => file.arrayBuffer()));
    batch.forEach((entry, at) => {
      const [path, bytes] = [new TextEncoder().encode(entry.path), new Uint8Array(buffers[at])];
      const shared = [
        [20, UTF8_NAMES, 0, 0, DATE].flatMap(u16),
        [crc32(bytes), bytes.length, bytes.length].flatMap(u32),
        [path.length, 0].flatMap(u16),
      ].flat();
      const header = Uint8Array.of(...u32(0x04034b50), ...shared, ...path);
      const noCommentOrAttributes = Array(10).fill(0);
      directory.push(
        Uint8Array.of(...u32(0x02014b50), ...u16(20), ...shared, ...noCommentOrAttributes, ...u32(offset), ...path),
      );
      body.push(header, bytes);
      offset += header.length + bytes.length;
    });
  }
  const size = directory.reduce((sum, record) => sum + record.length, 0);
  const end = [u32(0x06054b50), [0, 0, entries.length, entries.length].flatMap(u16), u32(size), u32(offset), u16(0)];
  return new File([...body, ...directory, Uint8Array.from(end.flat())], name);
}
