import type { BinaryReader, BinaryWriter } from '@bufbuild/protobuf/wire';

/** Field 1, length-delimited. */
const VALUES_TAG = 10;

function columnCodec<C extends Int32Array | Float64Array>(Values: {
  new (buffer: ArrayBuffer): C;
  BYTES_PER_ELEMENT: number;
}) {
  return {
    encode(rows: number, column: C, writer: BinaryWriter): BinaryWriter {
      const bytes = new Uint8Array(column.buffer, column.byteOffset, rows * Values.BYTES_PER_ELEMENT);
      return writer.uint32(VALUES_TAG).bytes(bytes);
    },

    decode(reader: BinaryReader, length: number): C {
      if (length === 0) return new Values(new ArrayBuffer(0));
      reader.uint32();
      // Bytes lie at any offset in a message, and a typed array needs them aligned: hence the copy.
      return new Values(new Uint8Array(reader.bytes()).buffer);
    },
  };
}

export type Float64Column = Float64Array;
export const Float64Column = columnCodec<Float64Array>(Float64Array);

export type Int32Column = Int32Array;
export const Int32Column = columnCodec<Int32Array>(Int32Array);
