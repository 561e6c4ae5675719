// The part of zod that plug-ins are offered. All of it would be bundled into what every command loads.
export {
  array,
  boolean,
  enum,
  type infer,
  type input,
  int,
  literal,
  number,
  object,
  type output,
  record,
  strictObject,
  string,
  tuple,
  union,
} from 'zod';
