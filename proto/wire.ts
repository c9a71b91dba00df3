// Messages to bytes and back. A run carries six 64-bit numbers, and the library would take each through a BigInt.
import { BinaryReader, BinaryWriter } from "@bufbuild/protobuf/wire";

export interface Codec<Message> {
  encode(message: Message, writer?: BinaryWriter): BinaryWriter;
  decode(input: BinaryReader | Uint8Array): Message;
}

export function encode<Message>(codec: Codec<Message>, message: Message): Buffer {
  const bytes = codec.encode(message, new Writer()).finish();
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function decode<Message>(codec: Codec<Message>, bytes: Uint8Array): Message {
  return codec.decode(new Reader(bytes));
}

/** What four bytes of a varint hold. */
const FOUR_GROUPS = 2 ** 28;
/** What seven hold, which is enough for any id or time. */
const SEVEN_GROUPS = 2 ** 49;

class Writer extends BinaryWriter {
  override int64(value: number): this {
    if (!(value >= 0 && value < SEVEN_GROUPS && Number.isInteger(value))) return super.int64(value);
    if (value < FOUR_GROUPS) return this.uint32(value);
    const groups = (value & 0x7f) | ((value << 1) & 0x7f00) | ((value << 2) & 0x7f0000) | ((value << 3) & 0x7f000000);
    return this.sfixed32(groups | 0x80808080).uint32(Math.floor(value / FOUR_GROUPS));
  }
}

class Reader extends BinaryReader {
  constructor(private readonly source: Uint8Array) {
    super(source);
  }

  override int64(): bigint | string {
    let value = 0;
    for (let at = this.pos, weight = 1; at < this.len && weight < SEVEN_GROUPS; weight *= 128) {
      const byte = this.source[at++] as number;
      value += (byte & 0x7f) * weight;
      if (byte > 0x7f) continue;
      this.pos = at;
      // The generated code only turns it into a number.
      return value as never;
    }
    return super.int64();
  }
}
