import type { Root } from 'protobufjs';

/**
 * The fields of the ONNX file format that are used here. What a rewrite must hand on unharmed
 * (nodes, tensors, values, functions) stays as bytes inside its parent, and is decoded only on need.
 */
const SCHEMA = `
syntax = "proto2";
message Model {
  optional int64 ir_version = 1; optional string producer_name = 2; optional string doc_string = 6; optional Graph graph = 7;
  repeated OperatorSet opset_import = 8; repeated Entry metadata_props = 14; repeated bytes functions = 25;
}
message OperatorSet { optional string domain = 1; optional int64 version = 2; }
message Entry { optional string key = 1; optional string value = 2; }
message Graph {
  repeated bytes node = 1; optional string name = 2; repeated bytes initializer = 5;
  repeated bytes input = 11; repeated bytes output = 12; repeated bytes sparse_initializer = 15;
}
message Node {
  repeated string input = 1; repeated string output = 2; optional string name = 3; optional string op_type = 4;
  repeated Attribute attribute = 5; optional string domain = 7;
}
message Attribute {
  optional string name = 1; optional int64 i = 3; optional string s = 4; repeated float floats = 7 [packed = true];
  repeated int64 ints = 8 [packed = true]; repeated string strings = 9; optional int32 type = 20;
}
message Tensor {
  repeated int64 dims = 1; optional int32 data_type = 2; optional string name = 8; optional bytes raw_data = 9;
}
message Value { optional string name = 1; optional Type type = 2; }
message Type { optional TensorType tensor_type = 1; }
message TensorType { optional int32 elem_type = 1; optional Shape shape = 2; }
message Shape { repeated Dimension dim = 1; }
message Dimension { optional int64 dim_value = 1; optional string dim_param = 2; }
`;

export interface ModelFile {
  irVersion: number;
  producerName?: string;
  docString?: string;
  graph: { name: string; node: Uint8Array[]; initializer: Uint8Array[]; input: Uint8Array[]; output: Uint8Array[] };
  opsetImport: { domain?: string; version: number }[];
  metadataProps: { key: string; value: string }[];
}

export interface Attribute {
  name: string;
  type: number;
  i?: number;
  s?: string;
  floats?: number[];
  ints?: number[];
  strings?: string[];
}

export interface Node {
  opType: string;
  name?: string;
  domain?: string;
  input: string[];
  output: string[];
  attribute: Attribute[];
}

interface Messages {
  Model: ModelFile;
  Node: Node;
  Tensor: { name: string; dims: number[]; dataType: number; rawData: Uint8Array };
  Value: { name: string; type: object };
}

export interface Format {
  encode<Name extends keyof Messages>(name: Name, message: Messages[Name]): Uint8Array;
  decode<Name extends keyof Messages>(name: Name, bytes: Uint8Array): Messages[Name];
}

/** Whether a tensor, at any depth, has the "location" entry that sends the runtime to read another file. */
export function namesOtherFiles(onnx: Uint8Array): boolean {
  return Buffer.from(onnx.buffer, onnx.byteOffset, onnx.byteLength).includes('\x0a\x08location\x12');
}

let root: Root | undefined;

export async function onnxFormat(): Promise<Format> {
  root ??= (await import('protobufjs')).default.parse(SCHEMA).root;
  const types = root;
  return {
    encode: (name, message) => new Uint8Array(types.lookupType(name).encode(message).finish()),
    decode(name, bytes) {
      const type = types.lookupType(name);
      return type.toObject(type.decode(bytes), { longs: Number, arrays: true }) as Messages[typeof name];
    },
  };
}
