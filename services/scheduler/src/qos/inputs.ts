/** The name under which a run's files hold its QosInputs, as JSON. */
export const QOS_FILE = 'scheduler/qos';

/** What the engine works out from the `qos` block. Like `tags.qos`, values run from 0 to 1 and more is better. */
export interface QosInputs {
  names: string[];
  weights: number[];
  /** By datacenter and node group: the rows that the group's nodes take in turn. */
  offers: number[][][][];
}

export function readQos(files: Record<string, Uint8Array>): QosInputs | undefined {
  return files[QOS_FILE] && JSON.parse(new TextDecoder().decode(files[QOS_FILE]));
}
