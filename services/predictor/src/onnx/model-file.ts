/** The fields of the ONNX file format that the exporters write. */
const SCHEMA = `
syntax = "proto2";
message Model { optional int64 ir_version = 1; optional string producer_name = 2; optional Graph graph = 7; repeated OperatorSet opset_import = 8; }
message OperatorSet { optional string domain = 1; optional int64 version = 2; }
message Graph { repeated Node node = 1; optional string name = 2; repeated Value input = 11; repeated Value output = 12; }
message Node { repeated string input = 1; repeated string output = 2; optional string op_type = 4; repeated Attribute attribute = 5; optional string domain = 7; }
message Attribute { optional string name = 1; optional int64 i = 3; repeated float floats = 7; repeated int64 ints = 8; repeated string strings = 9; optional int32 type = 20; }
message Value { optional string name = 1; optional Type type = 2; }
message Type { optional TensorType tensor_type = 1; }
message TensorType { optional int32 elem_type = 1; optional Shape shape = 2; }
message Shape { repeated Dimension dim = 1; }
message Dimension { optional int64 dim_value = 1; optional string dim_param = 2; }
`;
const FLOAT_ELEMENTS = 1;

export const int = (name: string, i: number) => ({ name, type: 2, i });
export const floats = (name: string, values: number[]) => ({ name, type: 6, floats: values });
export const ints = (name: string, values: number[]) => ({ name, type: 7, ints: values });
export const strings = (name: string, values: string[]) => ({ name, type: 8, strings: values });

/** A batch of rows of `width` floats. */
export function tensorInfo(name: string, width: number) {
  return {
    name,
    type: { tensorType: { elemType: FLOAT_ELEMENTS, shape: { dim: [{ dimParam: 'batch' }, { dimValue: width }] } } },
  };
}

export async function encodeModel(graph: object): Promise<Uint8Array> {
  const { default: protobuf } = await import('protobufjs');
  const opsetImport = [
    { domain: '', version: 17 },
    { domain: 'ai.onnx.ml', version: 3 },
  ];
  const model = { irVersion: 8, producerName: 'cloudtick', graph, opsetImport };
  return new Uint8Array(protobuf.parse(SCHEMA).root.lookupType('Model').encode(model).finish());
}
