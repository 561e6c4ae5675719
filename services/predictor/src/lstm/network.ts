import type { Random } from '@cloudtick/kernel';

/** Input, output, forget and cell: the order that ONNX uses. */
export const GATES = 4;
const FORGET_GATE = 2;
export const OUTPUTS = 2;

export interface Shape {
  /** Each row starts with a sequence of `steps` x `stepWidth` values, oldest first. */
  steps: number;
  stepWidth: number;
  /** The whole row, which the dense layer reads beside the LSTM's last state. */
  width: number;
  units: number;
  denseUnits: number;
}

/** The weights of each layer, as views of one array. Each unit's weights lie together and end with its bias. */
function layersOf({ stepWidth, width, units, denseUnits }: Shape, all?: Float64Array) {
  const recurrentEnd = units * (stepWidth + units + 1) * GATES;
  const denseEnd = recurrentEnd + denseUnits * (units + width + 1);
  const weights = all ?? new Float64Array(denseEnd + OUTPUTS * (denseUnits + 1));
  return {
    all: weights,
    /** By unit, then source, then gate. */
    recurrent: weights.subarray(0, recurrentEnd),
    dense: weights.subarray(recurrentEnd, denseEnd),
    output: weights.subarray(denseEnd),
  };
}

/** An LSTM, a dense ReLU layer and a linear output, with back-propagation through time. */
export class Network {
  readonly weights;
  readonly gradient;
  readonly outputs = new Float64Array(OUTPUTS);
  /** What each step read: its inputs, the state before it, and 1. */
  private readonly sources: Float64Array[];
  private readonly gates: Float64Array[];
  /** Entry 0 is the empty cell before the first step. */
  private readonly cells: Float64Array[];
  private readonly squashedCells: Float64Array[];
  private readonly denseSources: Float64Array;
  private readonly hidden: Float64Array;
  private readonly stateSlopes: Float64Array;
  private readonly cellSlopes: Float64Array;
  private readonly sourceSlopes: Float64Array;

  constructor(
    readonly shape: Shape,
    random: Random,
  ) {
    const { steps, stepWidth, width, units, denseUnits } = shape;
    const perStep = (length: number, count = steps) => Array.from({ length: count }, () => new Float64Array(length));
    const sourceCount = stepWidth + units + 1;
    this.sources = perStep(sourceCount).map((sources) => sources.fill(1, -1));
    this.gates = perStep(units * GATES);
    this.cells = perStep(units, steps + 1);
    this.squashedCells = perStep(units);
    this.denseSources = new Float64Array(units + width + 1).fill(1, -1);
    this.hidden = new Float64Array(denseUnits + 1).fill(1, -1);
    [this.stateSlopes, this.cellSlopes] = perStep(units, 2);
    this.sourceSlopes = new Float64Array(sourceCount);
    this.gradient = layersOf(shape);
    this.weights = layersOf(shape);
    const { recurrent, dense, output } = this.weights;
    recurrent.set(recurrent.map(() => random.uniform(-1, 1) / Math.sqrt(units)));
    dense.set(dense.map(() => random.uniform(-1, 1) / Math.sqrt(units + width)));
    output.set(output.map(() => (0.1 * random.uniform(-1, 1)) / Math.sqrt(denseUnits)));
    // Cells start out remembering, or nothing would be learnt about early steps.
    for (let unit = 1; unit <= units; unit++) recurrent[(unit * sourceCount - 1) * GATES + FORGET_GATE] = 1;
  }

  /** Sets `outputs` for the row that starts at `inputs[offset]`. */
  forward(inputs: Float32Array, offset: number): Float64Array {
    const { steps, stepWidth, width, units, denseUnits } = this.shape;
    const { sources, denseSources, hidden, outputs } = this;
    for (let step = 0; step < steps; step++) {
      for (let at = 0; at < stepWidth; at++) sources[step][at] = inputs[offset + step * stepWidth + at];
      if (step + 1 < steps) this.stepForward(step, sources[step + 1], stepWidth);
      else this.stepForward(step, denseSources, 0);
    }
    for (let at = 0; at < width; at++) denseSources[units + at] = inputs[offset + at];
    for (let unit = 0; unit < denseUnits; unit++)
      hidden[unit] = Math.max(0, weighted(this.weights.dense, unit, denseSources));
    for (let unit = 0; unit < OUTPUTS; unit++) outputs[unit] = weighted(this.weights.output, unit, hidden);
    return outputs;
  }

  /** Adds to `gradient`, given the loss's slope in each output of the last `forward`. */
  backward(outputSlopes: Float64Array): void {
    const { steps, units, denseUnits } = this.shape;
    const { weights, gradient, denseSources, hidden, stateSlopes } = this;
    for (let unit = 0; unit < OUTPUTS; unit++) addScaled(gradient.output, unit, hidden, outputSlopes[unit]);
    stateSlopes.fill(0);
    this.cellSlopes.fill(0);
    for (let unit = 0; unit < denseUnits; unit++) {
      if (hidden[unit] === 0) continue;
      let slope = 0;
      for (let out = 0; out < OUTPUTS; out++) slope += outputSlopes[out] * weights.output[out * hidden.length + unit];
      addScaled(gradient.dense, unit, denseSources, slope);
      for (let at = 0; at < units; at++) stateSlopes[at] += slope * weights.dense[unit * denseSources.length + at];
    }
    for (let step = steps - 1; step >= 0; step--) this.stepBackward(step);
  }

  /** Writes the step's state from `next[nextAt]` on. */
  private stepForward(step: number, next: Float64Array, nextAt: number): void {
    const { recurrent } = this.weights;
    const sources = this.sources[step];
    const gates = this.gates[step];
    const before = this.cells[step];
    const cells = this.cells[step + 1];
    const squashed = this.squashedCells[step];
    for (let unit = 0, at = 0; unit < cells.length; unit++) {
      let input = 0;
      let output = 0;
      let forget = 0;
      let candidate = 0;
      for (let source = 0; source < sources.length; source++, at += GATES) {
        const value = sources[source];
        input += recurrent[at] * value;
        output += recurrent[at + 1] * value;
        forget += recurrent[at + 2] * value;
        candidate += recurrent[at + 3] * value;
      }
      gates[GATES * unit] = input = sigmoid(input);
      gates[GATES * unit + 1] = output = sigmoid(output);
      gates[GATES * unit + 2] = forget = sigmoid(forget);
      gates[GATES * unit + 3] = candidate = tanh(candidate);
      cells[unit] = forget * before[unit] + input * candidate;
      squashed[unit] = tanh(cells[unit]);
      next[nextAt + unit] = output * squashed[unit];
    }
  }

  private stepBackward(step: number): void {
    const { stateSlopes, cellSlopes, sourceSlopes } = this;
    const { recurrent } = this.weights;
    const gradient = this.gradient.recurrent;
    const sources = this.sources[step];
    const gates = this.gates[step];
    const before = this.cells[step];
    const squashed = this.squashedCells[step];
    sourceSlopes.fill(0);
    for (let unit = 0, at = 0; unit < before.length; unit++) {
      const input = gates[GATES * unit];
      const output = gates[GATES * unit + 1];
      const forget = gates[GATES * unit + 2];
      const candidate = gates[GATES * unit + 3];
      const cellSlope = cellSlopes[unit] + stateSlopes[unit] * output * (1 - squashed[unit] * squashed[unit]);
      const inputSlope = cellSlope * candidate * input * (1 - input);
      const outputSlope = stateSlopes[unit] * squashed[unit] * output * (1 - output);
      const forgetSlope = cellSlope * before[unit] * forget * (1 - forget);
      const candidateSlope = cellSlope * input * (1 - candidate * candidate);
      cellSlopes[unit] = cellSlope * forget;
      for (let source = 0; source < sources.length; source++, at += GATES) {
        const value = sources[source];
        gradient[at] += inputSlope * value;
        gradient[at + 1] += outputSlope * value;
        gradient[at + 2] += forgetSlope * value;
        gradient[at + 3] += candidateSlope * value;
        sourceSlopes[source] +=
          inputSlope * recurrent[at] +
          outputSlope * recurrent[at + 1] +
          (forgetSlope * recurrent[at + 2] + candidateSlope * recurrent[at + 3]);
      }
    }
    for (let unit = 0; unit < before.length; unit++) stateSlopes[unit] = sourceSlopes[this.shape.stepWidth + unit];
  }
}

function weighted(weights: Float64Array, unit: number, sources: Float64Array): number {
  let sum = 0;
  for (let at = 0, first = unit * sources.length; at < sources.length; at++) sum += weights[first + at] * sources[at];
  return sum;
}

function addScaled(gradient: Float64Array, unit: number, sources: Float64Array, slope: number): void {
  for (let at = 0, first = unit * sources.length; at < sources.length; at++)
    gradient[first + at] += slope * sources[at];
}

function sigmoid(value: number): number {
  return 1 / (1 + Math.exp(-value));
}

/** By way of exp, which V8 computes several times faster than tanh. */
function tanh(value: number): number {
  return 2 * sigmoid(2 * value) - 1;
}
